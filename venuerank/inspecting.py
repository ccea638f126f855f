"""Shows what one page yields, storing nothing."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from crawler.addresses import resolve
from crawler.fetching.hosts import Hosts
from crawler.fetching.redirects import redirect_of
from crawler.identity.records import identify
from crawler.identity.venues import VenueDirectory
from crawler.limits import PAGE_BYTES, REDIRECTS, Skipped, check_size
from crawler.options import Site
from crawler.reading.page import PageReader
from venuedata.errors import UserError
from venuedata.tables import Records
from venuedata.times import offsets_of_clocks, written, zones_at
from venuerank.store.identity import reviewer_id
from venuerank.workspace import Workspace

# Nothing is stored, so the store's secret is not needed, and a page gives the same ids each time.
_KEY = b"inspect"
_REVIEW_COLUMNS = ("review_id", "user_id", "venue_id", "time", "rating", "text", "url", "source", "flagged")


def inspect_page(
    workspace: Workspace, place: str | Path, site: Site | None
) -> tuple[dict[str, Any], dict[str, int]]:
    """The venues and reviews in the export's columns, and what was skipped. An address needs its site."""
    source = site.name if site else "page"
    recipe, language = (site.recipe, site.language) if site else (None, None)
    reader = PageReader(partial(reviewer_id, _KEY, source), workspace.settings.zone, recipe, language)
    try:
        page = _fetched(workspace, place, site) if site and isinstance(place, str) else _opened(Path(place))
        findings, _ = reader.read(*page)
    except Skipped as failure:
        raise UserError(f"{place} was not read: {failure}.") from None
    found = identify({findings.url: findings}, VenueDirectory(source, {}), lambda _: ())
    reviews = _exported_reviews(found.records, workspace.settings.zone)
    lists = pl.col(pl.List(pl.String)).list.join(";")
    venues = found.records.venues.with_columns(lists)
    return {"venues": venues.to_dicts(), "reviews": reviews.to_dicts()}, dict(found.skipped)


def _opened(path: Path) -> tuple[str, bytes, None]:
    with path.open("rb") as file:
        return "", check_size(file.read(PAGE_BYTES + 1), PAGE_BYTES), None


def _fetched(workspace: Workspace, address: str, site: Site) -> tuple[str, bytes, str | None]:
    with closing(Hosts(site, workspace.settings.crawl, workspace.folder("hosts"))) as hosts:
        url = resolve("", address)
        if url is None or not hosts.scope.owns(url):
            raise Skipped(f'it is not on a host of the source "{site.name}"')
        for _ in range(REDIRECTS + 1):
            answer = hosts.get(url, {}, PAGE_BYTES)
            if not (target := redirect_of(url, answer, hosts.scope)):
                return url, answer.body, answer.headers.get("Content-Type")
            url = target
    raise Skipped("too many redirects")


def _exported_reviews(records: Records, zone: str) -> pl.DataFrame:
    venues = records.venues.select("venue_id", zones_at(records.venues["lat"], records.venues["lon"]))
    reviews = records.reviews.join(venues, on="venue_id", how="left", maintain_order="left")
    local = offsets_of_clocks(reviews["clock"], reviews["zone"].fill_null(zone))
    reviews = reviews.with_columns(pl.col("utc_offset").fill_null(local))
    reviews = reviews.with_columns(time=pl.col("clock") - pl.col("utc_offset"), flagged=False)
    return reviews.with_columns(written()).select(_REVIEW_COLUMNS)
