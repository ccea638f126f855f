"""A release's published lists, and a search of its venues."""

from collections.abc import Iterable

import polars as pl

from recommender.query import Query
from recommender.ranking import filters
from recommender.ranking.catalog import folded
from recommender.ranking.lists import TRENDING
from recommender.ranking.ranker import OVERALL
from venuerank.results import ListSize, NotFound, Overview, Page, RankedVenue, Venue
from venuerank.serving.cards import SCORE_DIGITS, card
from venuerank.serving.served import Served


def page(served: Served, name: str, offset: int, limit: int) -> Page:
    day, key = served.release.day, folded(name)
    if key not in served.lists:
        if key in (OVERALL, TRENDING):
            return Page(day, key, 0, offset, ())
        raise NotFound(f'The release of {day} has no list "{name}".')
    listed = served.lists[key]
    venues = tuple(
        RankedVenue(**card(served.catalog, venue), rank=rank, score=round(score, SCORE_DIGITS))
        for venue, rank, score in listed.slice(offset, limit).select("venue", "rank", "score").iter_rows()
    )
    return Page(day, listed["list"][0], listed.height, offset, venues)


def overview(served: Served) -> Overview:
    catalog, published, release = served.catalog, served.published, served.release
    sizes = {group.name: int(published[group.members].sum()) for group in catalog.categories.values()}
    points = catalog.venues.filter(published & catalog.located).select("lat", "lon")
    corners = points.select(pl.all().min().name.prefix("least "), pl.all().max()).row(0)
    return Overview(
        day=release.day,
        release=release.number,
        model=release.model,
        venues=int(published.sum()),
        lists=tuple(ListSize(part["list"][0], part.height) for part in served.lists.values()),
        categories=tuple(sorted(filter(sizes.get, sizes), key=lambda name: (-sizes[name], name))),
        bounds=corners if points.height else None,
        has_hours=catalog.timetable.has_hours,
    )


def search(served: Served, text: str, k: int) -> tuple[Venue, ...]:
    found = served.contents.finder.search(text, served.number(text.strip()), ~served.concealed, k)
    return tuple(Venue(**card(served.catalog, venue)) for venue in found)


def open_at(served: Served, venue_ids: Iterable[str], at: int) -> dict[str, tuple[bool | None, str | None]]:
    openings = served.catalog.timetable.at(Query(at=at))

    def state(venue: int | None) -> tuple[bool | None, str | None]:
        if venue is not None and served.unpublished[filters.CLOSED][venue]:
            return False, None
        return (
            (None, None) if venue is None or not openings else (openings.state(venue), openings.until(venue))
        )

    return {venue_id: state(served.number(venue_id)) for venue_id in venue_ids}
