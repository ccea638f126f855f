"""What is left to visit, host by host, and where a walk that could go on for ever is ended."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass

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
        self.queues: defaultdict[str, deque[Link]] = defaultdict(deque)
        self.modified: dict[str, str] = {}
        self._skipped: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._records: set[int] = set()
        self._contents: set[int] = set()
        self._barren_runs: Counter[str] = Counter()
        self._aside: defaultdict[str, list[Link]] = defaultdict(list)
        for link in starts:
            self._add(link)

    @property
    def skipped(self) -> Counter[str]:
        return self._skipped + Counter({"leads to nothing new": sum(map(len, self._aside.values()))})

    def take(self, host: str) -> Link | None:
        while self.queues[host]:
            link = self.queues[host].popleft()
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
        self._judge(link, leads.records)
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
            queue = self.queues[host_of(link.url)]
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

    def _judge(self, link: Link, records: list[int]) -> None:
        if self._records.issuperset(records):
            self._barren_runs[_shape(link.url)] += 1
            return
        self._records.update(records)
        credited: Link | None = link
        for _ in range(FREE_STEPS):
            if credited is None:
                break
            credited.barren_steps = 0
            shape = _shape(credited.url)
            self._barren_runs[shape] = 0
            for waiting in self._aside.pop(shape, ()):
                waiting.barren_steps = min(waiting.barren_steps, FREE_STEPS + 1)
                self.queues[host_of(waiting.url)].append(waiting)
            credited = credited.parent

    def _repeats(self, link: Link, leads: Leads) -> bool:
        """Whether another page of the same list had the same content, as pages past the last one do."""
        if not (leads.paging and leads.records):
            return False
        content = hash((unpaged(link.url), *leads.records, *leads.links))
        repeated = content in self._contents
        self._contents.add(content)
        self._skipped["repeated page"] += repeated
        return repeated


def _shape(url: str) -> str:
    """The first folder, the depth and the query's names, with whatever holds a digit left out."""
    path, _, query = _VARIABLE.sub("", path_of(url)).partition("?")
    folders = path.split("/")
    return f"{folders[1]} {min(len(folders), 6)} {sorted(set(query.split('&')))}"
