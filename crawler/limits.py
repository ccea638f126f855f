"""What a site may ask of the crawler, and the error that leaves a page out."""

PAGE_BYTES = 10 * 2**20  # after decompression
SITEMAP_BYTES = 50 * 2**20  # the sitemap protocol's own limit
ROBOTS_BYTES = 512 * 2**10  # RFC 9309 asks for at least 500 KiB; the rest is ignored
NESTING = 4096  # elements within elements; a parser's time grows with the square of this
ATTRIBUTES = 4096  # of one element, for the same reason
ITEM_NESTING = 64  # schema.org items within items
ADDRESS_LENGTH = 2000
REDIRECTS = 10
WAIT_SECONDS = 600  # a host that asks for a longer pause is left until the next run


class Skipped(Exception):
    """A page that was not read. `reason` is what it is counted under, and `detail` adds the particulars."""

    def __init__(self, reason: str, detail: str | None = None) -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason)
        self.reason = reason


class Unavailable(Skipped):
    """The host failed to answer, and may do better later."""


class Forbidden(Skipped):
    """The host refuses this crawler."""


class Disallowed(Skipped):
    """robots.txt rules the page out, so it was not asked for."""


class Gone(Skipped):
    """The page does not exist."""


class HostClosed(Skipped):
    """Nothing more is asked of the host in this run."""


def check_size(content: bytes, most_bytes: int) -> bytes:
    if len(content) > most_bytes:
        raise Skipped("too large", f"over {most_bytes >> 20} MB")
    return content
