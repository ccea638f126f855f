"""Scorers of sentiment. Each gives the log-odds that a text is positive, and 0 where it cannot read it."""
