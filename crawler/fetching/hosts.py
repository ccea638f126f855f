"""Asks a source's hosts for pages, under every policy: one request at a time to each."""

import threading
from collections.abc import Mapping
from pathlib import Path

from crawler.addresses import host_of, origin_of, resolve
from crawler.fetching.client import Answer, Client
from crawler.fetching.pacing import Pacer
from crawler.fetching.private import Resolver, system_resolver
from crawler.fetching.retries import with_retries
from crawler.fetching.robots import Robots, read_robots
from crawler.limits import ROBOTS_BYTES, Forbidden, Gone, HostClosed, Skipped, Unavailable, check_size
from crawler.options import CrawlOptions, Site
from crawler.scope import Scope

FAILURES_IN_A_ROW = 25  # after these a host that is down or blocks the crawler is left alone


class Hosts:
    """`pacing` is a folder that all crawls which might meet on a host share. `interrupt` ends waiting."""

    def __init__(
        self,
        site: Site,
        options: CrawlOptions,
        pacing: Path,
        resolver: Resolver = system_resolver,
        interrupt: threading.Event | None = None,
    ) -> None:
        self.scope = Scope(site)
        self.interrupt = interrupt or threading.Event()
        self._stopped = False
        self._client = Client(options, resolver, private=site.private)
        delay = options.delay if site.delay is None else site.delay
        self._pacers = {host: Pacer(pacing, host, delay, self._stopping) for host in self.scope.hosts}
        self._turns = {host: threading.Lock() for host in self.scope.hosts}
        self._failures = dict.fromkeys(self.scope.hosts, 0)
        self._closed: dict[str, HostClosed] = {}
        self._robots: dict[str, Robots] = {}

    def get(self, url: str, headers: Mapping[str, str], most_bytes: int) -> Answer:
        """A page, a redirect or "not modified". Anything else raises `Skipped`."""
        host = host_of(url)
        with self._turns[host]:
            if host in self._closed:
                raise self._closed[host].with_traceback(None)
            try:
                self._robots_of(url).check(url)
                answer = _accepted(self._request(url, headers, most_bytes), most_bytes)
            except Skipped as failure:
                self._note(host, failure)
                raise
            self._failures[host] = 0
            return answer

    def sitemaps(self, url: str) -> list[str]:
        """The source's own sitemaps that robots.txt names."""
        try:
            named = (resolve(url, address) for address in self._robots_of(url).sitemaps)
        except Skipped as failure:
            self._note(host_of(url), failure)
            return []
        return [sitemap for sitemap in named if sitemap and self.scope.admits(sitemap, continuation=True)]

    def is_paced(self, host: str) -> bool:
        return self._pacers[host].delay > 0

    def stop(self) -> None:
        """Ends all waiting."""
        self._stopped = True

    def close(self) -> None:
        self._client.close()
        for pacer in self._pacers.values():
            pacer.close()

    def _stopping(self) -> bool:
        return self._stopped or self.interrupt.is_set()

    def _robots_of(self, url: str) -> Robots:
        origin = origin_of(url)
        if origin not in self._robots:
            robots = read_robots(origin, lambda at: self._request(at, {}, ROBOTS_BYTES), self.scope)
            pacer = self._pacers[host_of(url)]
            pacer.delay = max(pacer.delay, robots.delay)
            self._robots[origin] = robots
        return self._robots[origin]

    def _request(self, url: str, headers: Mapping[str, str], most_bytes: int) -> Answer:
        return with_retries(lambda: self._client.get(url, headers, most_bytes), self._pacers[host_of(url)])

    def _note(self, host: str, failure: Skipped) -> None:
        self._failures[host] += isinstance(failure, Forbidden | Unavailable)
        if isinstance(failure, HostClosed):
            self._closed[host] = failure
        elif self._failures[host] >= FAILURES_IN_A_ROW:
            self._closed[host] = HostClosed(f"{FAILURES_IN_A_ROW} failures in a row", str(failure))


def _accepted(answer: Answer, most_bytes: int) -> Answer:
    if answer.status >= 400:
        kind = {401: Forbidden, 403: Forbidden, 404: Gone, 410: Gone}.get(answer.status, Skipped)
        raise kind(f"status {answer.status}")
    check_size(answer.body, most_bytes)
    return answer
