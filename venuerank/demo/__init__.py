"""Larkhaven, a fictional town, and the two review sites that the demo crawls."""
