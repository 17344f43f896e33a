"""The web page and the HTTP API: parse, call, show."""
