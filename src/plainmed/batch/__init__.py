"""Simplifies many texts in bounded memory, and resumes after a kill."""
