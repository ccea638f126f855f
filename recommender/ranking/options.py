"""What the operator can set about the published lists."""

from venuedata.options import Options


class PublishOptions(Options):
    """What is published."""
