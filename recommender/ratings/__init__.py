"""Predicts the stars that a user would give a venue."""
