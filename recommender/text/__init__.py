"""Reads reviews: sentiment, aspects, contexts and themes."""
