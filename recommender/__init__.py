"""Reviews to meaning, and histories to rankings."""
