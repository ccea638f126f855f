"""Learns to combine the scorers, from visits that they have not seen."""
