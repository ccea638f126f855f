"""Reads the files that people export."""
