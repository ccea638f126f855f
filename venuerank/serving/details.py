"""Everything that is known of one venue."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl
import sqlalchemy as sa

from recommender.model import Model
from recommender.ranking import finding
from recommender.text.analysis import ASPECTS
from venuedata.times import Precision, day_end
from venuerank import releases
from venuerank.results import Aspect, DayRank, Link, MonthRating, Theme, Venue, VenueDetails
from venuerank.serving.cards import card
from venuerank.serving.contents import Loaded
from venuerank.serving.served import Served
from venuerank.store import schema
from venuerank.store.releases import Release, published_days, release_of
from venuerank.store.snapshots import read_reviews

SIMILAR_VENUES = 6
MOST_THEMES = 30
RANKED_DAYS = 60


def details(connection: sa.Connection, served: Served, venue: int) -> VenueDetails:
    """What reviewers say, and similar venues, come from the model: they go when retention deletes it."""
    row, loaded = served.catalog.row(venue), served.contents.trained()
    ids = served.ids_of(venue)
    return VenueDetails(
        **card(served.catalog, venue),
        **{name: row[name] for name in ("phone", "hours", "reviews", "checkins")},
        day=served.release.day,
        rank=served.rank_of(venue),
        left_out=served.left_out(venue),
        closed=bool(row["closed"]),
        aliases=tuple(ids[1:]),
        aspects=tuple(_aspects(loaded.model, venue)) if loaded else (),
        contexts=_contexts(loaded.model, venue) if loaded else (),
        themes=_themes(connection, loaded, venue) if loaded else (),
        similar=similar(served, venue, SIMILAR_VENUES) if loaded else (),
        ratings=_ratings(connection, served, ids),
        ranks=tuple(_ranks(connection, served, venue)),
        links=_links(connection, ids),
    )


def similar(served: Served, venue: int, k: int) -> tuple[Venue, ...]:
    catalog = served.catalog
    alike = finding.similar(served.model(), catalog, venue, served.published, served.options.town_km, k)
    return tuple(Venue(**card(catalog, other)) for other in alike)


def _aspects(model: Model, venue: int) -> Iterator[Aspect]:
    scores, counts = model.profiles.aspects[venue], model.profiles.aspect_counts[venue]
    for name, score, count in zip(ASPECTS, scores, counts, strict=True):
        if count:
            yield Aspect(name, round(float(score), 3), int(count))


def _contexts(model: Model, venue: int) -> tuple[str, ...]:
    suits = model.profiles.contexts[venue]
    return tuple(model.profiles.context_names[n] for n in np.argsort(-suits, kind="stable") if suits[n] > 0)


def _themes(connection: sa.Connection, loaded: Loaded, venue: int) -> tuple[Theme, ...]:
    themes = list(islice(loaded.model.profiles.themes(venue), MOST_THEMES))
    quoted = loaded.quoter.quote(connection, {(theme.review_id, theme.topic) for theme in themes})
    return tuple(
        Theme(theme.label, theme.sentiment, int(theme.count), quoted.get((theme.review_id, theme.topic)))
        for theme in themes
    )


def _ratings(connection: sa.Connection, served: Served, ids: list[str]) -> tuple[MonthRating, ...]:
    until = day_end(served.release.day, served.contents.workspace.settings.zone)
    reviews = read_reviews(connection, until, schema.reviews.c.venue_id.in_(ids), text=False)
    in_a_month = pl.col("precision").is_in(
        [Precision.SECOND.value, Precision.DAY.value, Precision.MONTH.value]
    )
    month = pl.from_epoch(pl.col("time") + pl.col("utc_offset").fill_null(0)).dt.strftime("%Y-%m")
    rated = reviews.filter(in_a_month, ~pl.col("flagged"), pl.col("rating").is_not_null())
    months = rated.group_by(month).agg(pl.col("rating").mean().round(2), pl.len()).sort("time")
    return tuple(MonthRating(*row) for row in months.iter_rows())


def _ranks(connection: sa.Connection, served: Served, venue: int) -> Iterator[DayRank]:
    earlier = [day for day in published_days(connection) if day < served.release.day]
    for day in reversed(earlier[: RANKED_DAYS - 1]):
        if release := release_of(connection, day):
            yield DayRank(day, _published_rank(served, release, served.catalog.ids[venue]))
    yield DayRank(served.release.day, served.rank_of(venue))


def _published_rank(served: Served, release: Release, venue_id: str) -> int | None:
    venues = releases.read_table(served.contents.workspace, release, releases.VENUES)
    found = venues.filter(venue_id=venue_id).select("rank").collect()
    return found.item() if found.height else None


def _links(connection: sa.Connection, ids: list[str]) -> tuple[Link, ...]:
    venues = schema.venues.c
    query = sa.select(venues.source, venues.url).where(venues.venue_id.in_(ids), venues.url.is_not(None))
    return tuple(Link(*row) for row in connection.execute(query.distinct().order_by(venues.url)))
