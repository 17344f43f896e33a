"""Medical text as written: structure, shorthand, terms and readability."""
