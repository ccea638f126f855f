"""A context-aware venue recommender that reads reviews."""
