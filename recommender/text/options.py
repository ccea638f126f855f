"""What the operator can set about reading reviews."""

from venuedata.options import Options


class TextOptions(Options):
    """How reviews are read."""
