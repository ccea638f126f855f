"""What the operator can set about the API and the page."""

from pydantic import Field

from venuedata.options import Options


class WebOptions(Options):
    """The API and the web page."""

    hosts: list[str] = Field([], examples=[["guide.example.com"]])
    """Names by which others reach the server, such as a proxy's. With any, every request needs a token."""
    tiles: str = Field(
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png", pattern=r"^(https?://[\w.:{}-]+/\S*)?$"
    )
    """Where browsers get map tiles. With "" they ask no outside host, and the map shows only the venues."""
    tiles_credit: str = "© OpenStreetMap contributors"
    """The credit that the tiles' provider asks for."""
