"""robots.txt, by RFC 9309."""

from collections.abc import Callable

from protego import Protego

from crawler.fetching.client import PRODUCT, Answer
from crawler.fetching.redirects import redirect_of
from crawler.limits import Disallowed, HostClosed, Skipped
from crawler.scope import Scope

REDIRECTS = 5


class Robots:
    def __init__(self, text: str = "") -> None:
        self._rules = Protego.parse(text)
        self.delay = self._rules.crawl_delay(PRODUCT) or 0
        self.sitemaps = list(self._rules.sitemaps)

    def check(self, url: str) -> None:
        if not self._rules.can_fetch(url, PRODUCT):
            raise Disallowed("forbidden by robots.txt")


def read_robots(origin: str, request: Callable[[str], Answer], scope: Scope) -> Robots:
    """A file that is missing or refused (4xx) allows everything. One that cannot be had forbids it."""
    url = f"{origin}/robots.txt"
    try:
        for _ in range(REDIRECTS + 1):
            answer = request(url)
            if not (target := redirect_of(url, answer, scope)):
                return Robots(answer.body.decode("utf-8-sig", "replace") if answer.status < 300 else "")
            url = target
    except HostClosed:
        raise
    except Skipped as cause:
        raise HostClosed("robots.txt unavailable", str(cause)) from None
    return Robots()
