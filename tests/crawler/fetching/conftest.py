from contextlib import ExitStack, closing

import pytest

from crawler.fetching.hosts import Hosts
from crawler.options import CrawlOptions, Site
from tests.sites import serve  # noqa: F401


@pytest.fixture
def hosts(tmp_path):
    """Whatever name is asked for, the resolver knows only loopback."""
    with ExitStack() as stack:

        def start(url, resolver=lambda name: ["127.0.0.1"], options=None, **site):
            site = Site(name="eats", urls=[url], **{"delay": 0, **site})
            return stack.enter_context(
                closing(Hosts(site, CrawlOptions(**options or {}), tmp_path, resolver))
            )

        yield start
