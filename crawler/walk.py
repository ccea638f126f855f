"""Walks a site from its start pages. Hosts are asked side by side, and what they gave before is recalled.

A round is one walk over the whole site. A crawl that is killed or reaches a limit leaves its round open,
and the next one walks the pages that were visited in it from their stored state, without asking again.
"""

import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from crawler.addresses import path_of, resolve
from crawler.frontier import Frontier, Link
from crawler.limits import Disallowed, HostClosed, Unavailable
from crawler.options import CrawlOptions, Site
from crawler.pages import Leads, PageState
from crawler.sitemaps import vouches_for
from crawler.visits import Visit, Visitor, recalled
from venuedata.times import HOUR

THREADS = 4  # for each host: while one page is asked for, others are read
MOST_AHEAD = 100  # pages
FRESH_SECONDS = 20 * HOUR  # a round that takes days checks its older pages again, with half of each run


class Walk:
    """`states` are those of earlier crawls by address, and `round_started` is when this round began."""

    def __init__(
        self,
        site: Site,
        options: CrawlOptions,
        visitor: Visitor,
        states: Mapping[str, PageState],
        round_started: float,
    ) -> None:
        self.complete = True
        self.limit: str | None = None  # the setting that ended the walk early
        self._options = options
        self._visitor = visitor
        self._states = states
        self._round_started = round_started
        self._started = time.time()
        self._requests = 0
        self._failures: Counter[str] = Counter()
        self._frontier = Frontier(self._starts(site))

    @property
    def skipped(self) -> Counter[str]:
        return self._failures + self._frontier.skipped + Counter(self._visitor.hosts.scope.refused.values())

    def visits(self) -> Generator[Visit, None, None]:
        """Each host's visits come in the order of its links, so that a site is walked alike every time."""
        hosts = self._visitor.hosts
        in_hand: dict[str, deque[Future[Visit]]] = {host: deque() for host in sorted(hosts.scope.hosts)}
        pools = {host: ThreadPoolExecutor(THREADS, f"crawl {host}") for host in in_hand}
        try:
            while True:
                for host, futures in in_hand.items():
                    self._fill(host, futures, pools[host])
                if not (busy := [futures for futures in in_hand.values() if futures]):
                    return
                if len(busy) > 1:
                    wait([futures[0] for futures in busy], return_when=FIRST_COMPLETED)
                    busy = [futures for futures in busy if futures[0].done()]
                for futures in busy:
                    visit = futures.popleft().result()
                    if hosts.interrupt.is_set():
                        raise KeyboardInterrupt
                    yield self._finish(visit)
        finally:
            hosts.stop()
            for pool in pools.values():
                pool.shutdown(cancel_futures=True)

    def _fill(self, host: str, futures: deque[Future[Visit]], pool: ThreadPoolExecutor) -> None:
        # A long crawl without a delay runs further ahead, so that it goes on while a batch is stored.
        ahead = 0 if self._visitor.hosts.is_paced(host) else min(self._requests // 10, MOST_AHEAD)
        while len(futures) < THREADS + ahead and (link := self._frontier.take(host)):
            if future := self._begin(link, pool):
                futures.append(future)

    def _starts(self, site: Site) -> Iterator[Link]:
        for address in site.starts:
            if url := resolve("", address):
                start = Link(url, is_sitemap=address == site.sitemap)
                yield start
                if path_of(url) == "/" and not site.sitemap:  # the whole site is meant
                    yield from (Link(found, start, True) for found in self._visitor.hosts.sitemaps(url))

    def _begin(self, link: Link, pool: ThreadPoolExecutor) -> Future[Visit] | None:
        state, sitemap_date = self._states.get(link.url), self._frontier.modified.get(link.url)
        if state and self._is_current(state, sitemap_date):
            known: Future[Visit] = Future()
            known.set_result(recalled(link, state))
            return known
        if (spent := self._spent()) >= 1:
            self.complete = False
            self.limit = "max_pages" if spent == self._requests / self._options.max_pages else "max_minutes"
            self._failures["left for the next run"] += 1
            return None
        self._requests += 1
        return pool.submit(self._visitor.visit, link, state, sitemap_date)

    def _is_current(self, state: PageState, sitemap_date: str | None) -> bool:
        if state.reading != self._visitor.reading:
            return False
        if vouches_for(state, sitemap_date, self._started):
            return True
        is_fresh = self._started - state.checked < FRESH_SECONDS
        return state.checked >= self._round_started and (is_fresh or self._spent() >= 0.5)

    def _spent(self) -> float:
        minutes = (time.time() - self._started) / 60
        return max(self._requests / self._options.max_pages, minutes / self._options.max_minutes)

    def _finish(self, visit: Visit) -> Visit:
        leads = visit.leads
        if visit.failure:
            self._failures[visit.failure.reason] += 1
            self._requests -= isinstance(visit.failure, Disallowed | HostClosed)
            self.complete &= not isinstance(visit.failure, HostClosed)
            state = self._states.get(visit.link.url)
            # The pages behind one that fails for now may be well.
            if isinstance(visit.failure, Unavailable) and state and state.reading == self._visitor.reading:
                leads = Leads.unpacked(state.leads)
        if leads:
            self._frontier.follow(visit.link, leads)
        return visit
