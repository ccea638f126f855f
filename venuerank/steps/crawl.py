"""Crawls a source into the store."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa

from crawler.fetching.hosts import Hosts
from crawler.fetching.private import is_plainly_private
from crawler.health import Checkup
from crawler.identity.records import identify
from crawler.identity.venues import VenueDirectory, digest
from crawler.options import Site
from crawler.reading.page import PageReader
from crawler.reading.reviews import reviewer_key
from crawler.reading.sharing import SharedReader
from crawler.visits import Visit, Visitor
from crawler.walk import Walk
from venuedata.errors import UserError
from venuedata.progress import tracked
from venuedata.times import DAY
from venuerank.store import crawls, sightings
from venuerank.store.identity import hash_key, reviewer_id
from venuerank.store.loading import Load
from venuerank.workspace import Workspace

BATCH_SECONDS = 1.0  # the most work that a killed crawl loses
BATCH_PAGES = 1000
PAGE_MEMORY_SECONDS = 30 * DAY  # how long a page that nothing links to is remembered

log = logging.getLogger(__name__)


class BrokenSource(UserError):
    """Raised once all that could be read is stored."""


def crawl_site(
    workspace: Workspace, site: Site, *, accept: bool = False, interrupt: threading.Event | None = None
) -> dict[str, Any]:
    """Returns the counts. With `accept`, whatever the pages yield now becomes the usual.

    Ctrl-C reaches only the main thread: setting `interrupt` has the same effect on a crawl in another.
    """
    is_own = site.private or is_plainly_private(str(urlsplit(site.starts[0]).hostname))
    if not workspace.settings.crawl.contact and not is_own:
        log.info("%s: set contact under [crawl], so that the site's owner can reach you", site.name)
    hosts = Hosts(site, workspace.settings.crawl, workspace.folder("hosts"), interrupt=interrupt)
    with closing(hosts), workspace.lock(f"crawl-{site.name}"), _visitor(workspace, site, hosts) as visitor:
        return _Crawling(workspace, site, visitor).run(accept)


def crawled_user_id(connection: sa.Connection, source: str, name_or_profile: str) -> str:
    """The id under which a source's reviewer with this display name or profile link is stored."""
    return reviewer_id(hash_key(connection), source, reviewer_key(name_or_profile))


@contextmanager
def _visitor(workspace: Workspace, site: Site, hosts: Hosts) -> Iterator[Visitor]:
    with workspace.store.reading() as connection:
        pseudonym = partial(reviewer_id, hash_key(connection), site.name)
    scope = hosts.scope
    reader = PageReader(pseudonym, workspace.settings.zone, site.recipe, site.language, scope.hosts)
    settings = site.model_dump_json(include={"recipe", "language", "follow", "ignore"}, exclude_defaults=True)
    reading = digest(version("venuerank"), settings, sorted(scope.hosts), scope.only_paging)
    with closing(SharedReader(reader)) as shared:
        yield Visitor(hosts, reader if all(map(hosts.is_paced, scope.hosts)) else shared, reading)


class _Crawling:
    def __init__(self, workspace: Workspace, site: Site, visitor: Visitor) -> None:
        self._store = workspace.store
        self._source = site.name
        zone, plan = workspace.settings.zone, digest(site.starts, site.follow, site.ignore, site.hosts)
        with self._store.writing() as connection:
            self._crawl = crawls.begin_crawl(connection, site.name, plan, time.time())
            self._load = Load(connection, "crawl", zone=zone, source=site.name, origin=site.starts[0])
        with self._store.reading() as connection:
            states = crawls.read_pages(connection, site.name)
            self._venues = VenueDirectory(site.name, sightings.read_marks(connection, site.name))
        self._walk = Walk(site, workspace.settings.crawl, visitor, states, self._crawl.round_started)
        self._checkup = Checkup()
        self._counts = Counter(pages=0, unchanged=0)
        self._skipped: Counter[str] = Counter()

    def run(self, accept: bool) -> dict[str, Any]:
        batch: list[Visit] = []
        stored = time.monotonic()
        with closing(self._walk.visits()) as visits:
            for visit in tracked(visits, f"{self._source}: pages"):
                batch.append(visit)
                if len(batch) >= BATCH_PAGES or time.monotonic() - stored >= BATCH_SECONDS:
                    stored = time.monotonic()
                    self._store_batch(batch)
                    batch = []
        self._store_batch(batch)
        return self._finish(accept)

    def _store_batch(self, visits: list[Visit]) -> None:
        """A page's state is stored with its records or not at all, so none is ever taken for read."""
        for visit in visits:
            self._checkup.note(visit)
            self._counts["pages"] += visit.downloaded
            self._counts["unchanged"] += bool(
                visit.leads and not visit.downloaded and not visit.leads.redirect
            )
        pages = {visit.link.url: visit.findings for visit in visits if visit.findings}
        with self._store.reading() as connection:
            found = identify(pages, self._venues, partial(sightings.read_sightings, connection))
        with self._store.writing() as connection:
            # A review from a zone where it is already tomorrow is refused now, and must be offered again.
            early = set(self._load.add(connection, found.records).reviews["page"])
            states = [visit.state for visit in visits if visit.state]
            states = [replace(state, reading="") if state.url in early else state for state in states]
            crawls.write_pages(connection, self._source, states)
            sightings.add_marks(connection, self._source, self._venues.new_marks)
            sightings.write_sightings(connection, found.sightings)
        self._venues.new_marks.clear()
        self._skipped += found.skipped

    def _finish(self, accept: bool) -> dict[str, Any]:
        walk, checkup, loaded = self._walk, self._checkup, self._load.counts
        problem = checkup.access_problem()
        if not problem and not accept:
            problem = checkup.yield_problem(self._crawl.usual_totals if walk.complete else {})
            problem = problem and f"{problem}; if that is right, crawl it once with --accept"
        counts = {**self._counts, **{name: loaded[name] for name in ("venues", "reviews", "reviews_updated")}}
        refused = Counter({"dated in the future": loaded["future"], "removed before": loaded["kept_out"]})
        skipped = dict((walk.skipped + self._skipped + refused).most_common())
        outcome = {"counts": counts, "skipped": skipped, "totals": dict(checkup.totals), "problem": problem}
        with self._store.writing() as connection:
            crawls.end_crawl(connection, self._crawl, finished=time.time(), complete=walk.complete, **outcome)
            if walk.complete and not problem:
                since = self._crawl.round_started - PAGE_MEMORY_SECONDS
                crawls.drop_unvisited_pages(connection, self._source, since)
        if problem:
            raise BrokenSource(f'The source "{self._source}" is broken: {problem}.')
        if walk.limit:
            log.warning("%s: stopped at %s; the next crawl goes on from here", self._source, walk.limit)
        elif not checkup.totals:
            log.warning(
                "%s: no page marks up a venue; see `venuerank inspect --help` for recipes", self._source
            )
        return {**counts, "skipped": skipped}
