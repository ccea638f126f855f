"""What the operator can set about crawling."""

from venuedata.options import Options


class CrawlOptions(Options):
    """How sites are crawled."""


class Site(Options):
    """A site to crawl."""

    name: str
    """Names the source in ids, logs and the Airflow graph."""
    urls: list[str] = []
    """Where the crawl starts."""
