"""Reproduces the five papers' tables, under their own protocols and under fair ones."""
