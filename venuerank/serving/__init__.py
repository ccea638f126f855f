"""Answers from a release: what a guide is made of."""
