"""Deletes facts, and what would be left dangling without them."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from venuerank.store import frames, schema
from venuerank.store.analyses import drop_orphaned_analyses
from venuerank.store.signals import flags, verdicts

_KEPT_BY_A_STUB = {"venue_id", "listed", "source", "load_id", "changed_by", "counts_from"}


def delete_events(connection: sa.Connection, table: sa.Table, *where: Any) -> int:
    """Deletes reviews or check-ins with their flags, verdicts and analyses, and venues only they named."""
    (key,) = table.primary_key
    venue_ids = connection.scalars(sa.select(table.c.venue_id).where(*where).distinct()).all()
    for marks in (flags, verdicts):
        connection.execute(marks.delete().where(marks.c.event_id.in_(sa.select(key).where(*where))))
    count = connection.execute(table.delete().where(*where)).rowcount
    if count and table is schema.reviews:
        drop_orphaned_analyses(connection)
    _drop_unnamed_stubs(connection, venue_ids)
    return count


def delete_venues(connection: sa.Connection, *where: Any) -> None:
    """A venue that remaining events name loses its details and stays as a stub."""
    venues, states = schema.venues, schema.venue_states
    venue_ids = connection.scalars(sa.select(venues.c.venue_id).where(*where)).all()
    blanks = {column.name: None for column in venues.c if column.name not in _KEPT_BY_A_STUB}
    connection.execute(venues.update().where(*where).values(listed=False, **blanks))
    connection.execute(states.delete().where(frames.among(connection, states.c.venue_id, venue_ids)))
    _drop_unnamed_stubs(connection, venue_ids)


def _drop_unnamed_stubs(connection: sa.Connection, venue_ids: Collection[str]) -> None:
    """Their aliases go too. The operator's merges stay, and hold again if the venues come back."""
    venues = schema.venues
    unnamed = [
        ~sa.exists().where(events.c.venue_id == venues.c.venue_id)
        for events in (schema.reviews, schema.checkins)
    ]
    chosen = frames.among(connection, venues.c.venue_id, venue_ids)
    connection.execute(venues.delete().where(chosen, ~venues.c.listed, *unnamed))
    stored = sa.select(venues.c.venue_id)
    aliases = schema.aliases
    connection.execute(
        aliases.delete().where(aliases.c.alias.not_in(stored) | aliases.c.venue_id.not_in(stored))
    )
