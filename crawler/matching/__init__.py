"""Finds the listings, in different sources, that are one venue."""
