"""One writer for each format. All of them print the same elements."""
