"""Polite and safe requests, one policy to a file."""
