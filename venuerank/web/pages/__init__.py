"""The server-rendered pages, one module each."""
