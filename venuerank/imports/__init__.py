"""Holds imported rows against what is stored, before they are loaded."""
