"""Searches for hyperparameters within a budget of evaluations."""
