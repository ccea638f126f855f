import pytest

from crawler.options import CrawlOptions, Site
from tests.sites import serve  # noqa: F401
from venuerank.steps.crawl import crawl_site


@pytest.fixture
def crawl(workspace):
    """Crawls a local site from its home page, and forgets the requests of earlier crawls."""

    def run(site, *, into=workspace, options=None, accept=False, **settings):
        site.requests.clear()
        into.settings = into.settings.model_copy(update={"crawl": CrawlOptions(delay=0, **options or {})})
        return crawl_site(into, Site(**{"name": "eats", "urls": [f"{site.url}/"], **settings}), accept=accept)

    return run
