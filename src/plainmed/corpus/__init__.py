"""Reads, audits, prepares and aligns simplification corpora."""
