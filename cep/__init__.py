"""Events to signals, on Siddhi."""
