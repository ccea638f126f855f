"""What the operator can set about the API and the page."""

from venuedata.options import Options


class WebOptions(Options):
    """The API and the web page."""
