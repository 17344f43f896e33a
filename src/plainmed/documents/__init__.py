"""Readers and writers. A reader gives layout text: # headings, - items, | table | rows |, and paragraphs."""
