"""What a request reads from the store. These statements run on every request, so each is built once."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from recommender.parameters import MAX_RECENT
from recommender.query import Visit
from venuerank.store.releases import releases
from venuerank.store.schema import aliases, checkins, reviews, state, venues
from venuerank.store.signals import flags, verdicts


class Pulse(NamedTuple):
    """Changes when the current release does, and when a venue is stored, removed or merged."""

    number: int | None
    created: int | None
    venues: int
    venues_changed_by: int | None
    aliases: int


class Wording(NamedTuple):
    text: str
    url: str | None


def _counts(event_id: sa.Column[str]) -> sa.ColumnElement[bool]:
    """The operator's verdict, else whether no rule has flagged the event."""
    verdict = sa.select(verdicts.c.verdict == "clear").where(verdicts.c.event_id == event_id)
    return sa.func.coalesce(verdict.scalar_subquery(), ~sa.exists().where(flags.c.event_id == event_id))


def _unseen(table: sa.Table, rating: Any) -> sa.Select[Any]:
    (key,) = table.primary_key
    later = (table.c.load_id > sa.bindparam("load_id")) | (table.c.counts_from >= sa.bindparam("until"))
    columns = table.c.venue_id, table.c.time, rating.label("rating"), table.c.load_id, key.label("event_id")
    return sa.select(*columns).where(table.c.user_id == sa.bindparam("user_id"), later, _counts(key))


_NUMBER = sa.select(sa.cast(state.c.value, sa.Integer)).where(state.c.key == "current_release")
_PULSE = sa.select(
    *(
        part.scalar_subquery()
        for part in (
            _NUMBER,
            sa.select(releases.c.created).where(releases.c.number == _NUMBER.scalar_subquery()),
            sa.select(sa.func.count()).select_from(venues),
            sa.select(sa.func.max(venues.c.changed_by)),
            sa.select(sa.func.count()).select_from(aliases),
        )
    )
)
_EVENTS = sa.union_all(_unseen(reviews, reviews.c.rating), _unseen(checkins, sa.null())).subquery()
_UNSEEN = (
    sa.select(_EVENTS.c.venue_id, _EVENTS.c.time, _EVENTS.c.rating)
    .order_by(_EVENTS.c.time.desc().nulls_last(), _EVENTS.c.load_id.desc(), _EVENTS.c.event_id.desc())
    .limit(MAX_RECENT)
)
_WORDINGS = sa.select(reviews.c.review_id, reviews.c.text, reviews.c.url).where(
    reviews.c.review_id.in_(sa.bindparam("ids", expanding=True)),
    reviews.c.text.is_not(None),
    _counts(reviews.c.review_id),
)


def read_pulse(connection: sa.Connection) -> Pulse:
    return Pulse(*connection.execute(_PULSE).one())


def stored_venue_ids(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(venues.c.venue_id)))


def unseen_visits(connection: sa.Connection, user_id: str, load_id: int, until: int) -> list[Visit]:
    """The user's events that count and that a release could not see, oldest first."""
    rows = connection.execute(_UNSEEN, {"user_id": user_id, "load_id": load_id, "until": until}).all()
    return [Visit(*row) for row in reversed(rows)]


def quotable(connection: sa.Connection, review_ids: Collection[str]) -> dict[str, Wording]:
    """Those of the reviews that are still stored and still count."""
    rows = connection.execute(_WORDINGS, {"ids": list(review_ids)}).all() if review_ids else ()
    return {review_id: Wording(text, url) for review_id, text, url in rows}
