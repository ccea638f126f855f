"""What is left to visit, host by host, and where a walk that could go on for ever is ended."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from crawler.addresses import host_of, path_of, unpaged
from crawler.limits import REDIRECTS
from crawler.pages import Leads

FREE_STEPS = 4  # links this near to a start or to a find are always followed
PATIENCE = 20  # further out, this many pages of one shape in a row may lead to nothing new
MOST_BARREN_STEPS = 100

_VARIABLE = re.compile(r"[^/?&]*\d[^/?&=]*(?![^/?&])|=[^&]*")


@dataclass
class Link:
    url: str
    parent: "Link | None" = None
    is_sitemap: bool = False
    redirects: int = 0
    barren_steps: int = 0  # since a start, or a page that gave or led to something new

    @property
    def is_start(self) -> bool:
        """Whether the operator named it, or it is where such an address redirects."""
        return self.parent is None or (self.redirects > 0 and self.parent.is_start)


class Frontier:
    """Breadth first, each address once.

    A calendar or a search has no last page, but soon stops giving anything new. Links of such a shape are
    set aside, and taken up again if a page of that shape turns out to lead somewhere, as a long list's do.
    """

    def __init__(self, starts: Iterable[Link]) -> None:
        self._queues: defaultdict[str, deque[Link]] = defaultdict(deque)
        self.modified: dict[str, str] = {}
        self._skipped: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._records: set[int] = set()
        self._finds: set[str] = set()  # pages that gave something new
        self._listers: defaultdict[str, dict[str, Link]] = defaultdict(dict)  # the first of each shape
        self._contents: set[int] = set()
        self._barren_runs: Counter[str] = Counter()
        self._aside: defaultdict[str, list[Link]] = defaultdict(list)
        for link in starts:
            self._add(link)

    @property
    def skipped(self) -> Counter[str]:
        return self._skipped + Counter({"leads to nothing new": sum(map(len, self._aside.values()))})

    def take(self, host: str) -> Link | None:
        while self._queues[host]:
            link = self._queues[host].popleft()
            if link.barren_steps <= FREE_STEPS:
                return link
            shape = _shape(link.url)
            if self._barren_runs[shape] < PATIENCE and link.barren_steps <= MOST_BARREN_STEPS:
                return link
            self._aside[shape].append(link)
        return None

    def follow(self, link: Link, leads: Leads) -> None:
        if leads.redirect:
            self._redirect(link, leads.redirect)
            return
        self._judge(link, leads)
        self.modified |= leads.modified
        steps = link.barren_steps + 1
        for url in leads.sitemaps:
            self._add(Link(url, link, is_sitemap=True, barren_steps=steps))
        for url in leads.links if self._repeats(link, leads) else leads.links + leads.paging:
            if url not in self._seen:
                self._add(Link(url, link, barren_steps=steps))

    def _add(self, link: Link) -> None:
        if link.url not in self._seen:
            self._seen.add(link.url)
            queue = self._queues[host_of(link.url)]
            # Sitemaps go first, so that their dates are known before their pages are asked for.
            (queue.appendleft if link.is_sitemap or link.redirects else queue.append)(link)

    def _redirect(self, link: Link, target: str) -> None:
        earlier = link
        while earlier.url != target and earlier.redirects and earlier.parent:
            earlier = earlier.parent
        if earlier.url == target or link.redirects >= REDIRECTS:
            self._skipped["too many redirects"] += 1
        else:
            self._add(Link(target, link, link.is_sitemap, link.redirects + 1, link.barren_steps))

    def _judge(self, link: Link, leads: Leads) -> None:
        if not self._records.issuperset(leads.records):
            self._records.update(leads.records)
            self._finds.add(link.url)
            self._credit(link)
            for lister in self._listers.get(link.url, {}).values():
                self._credit(lister)
            return
        shape = _shape(link.url)
        self._barren_runs[shape] += 1
        # A list earns its keep even where a sidebar happened to link its venues first.
        for url in leads.links if link.barren_steps >= FREE_STEPS else ():
            if self._listers[url].setdefault(shape, link) is link and url in self._finds:
                self._credit(link)

    def _credit(self, link: Link | None, generations: int = FREE_STEPS) -> None:
        if link is None or not generations:
            return
        link.barren_steps = 0
        shape = _shape(link.url)
        self._barren_runs[shape] = 0
        for waiting in self._aside.pop(shape, ()):
            waiting.barren_steps = FREE_STEPS + 1
            self._queues[host_of(waiting.url)].append(waiting)
        self._credit(link.parent, generations - 1)

    def _repeats(self, link: Link, leads: Leads) -> bool:
        """Whether another page of the same list had the same content, as pages past the last one do."""
        if not (leads.paging and leads.records):
            return False
        content = hash((unpaged(link.url), *leads.records, *leads.links))
        repeated = content in self._contents
        self._contents.add(content)
        self._skipped["repeated page"] += repeated
        return repeated


@lru_cache(maxsize=4096)
def _shape(url: str) -> str:
    """The first folder, the depth and the query's names, with whatever holds a digit left out."""
    path, _, query = _VARIABLE.sub("", path_of(url)).partition("?")
    folders = path.split("/")
    return f"{folders[1]} {min(len(folders), 6)} {sorted(set(query.split('&')))}"
