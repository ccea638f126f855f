"""The rules' thresholds."""

from venuedata.options import Options


class RuleOptions(Options):
    """The event rules."""
