"""Users to try the recommendations on."""

import sqlalchemy as sa

from venuerank.store import schema

EVENTS_OF_A_REGULAR = 5


def some_regulars(connection: sa.Connection, limit: int) -> list[str]:
    """The first users, by id, who have several events. It reads only the start of an index."""
    found: list[str] = []
    for table in (schema.checkins, schema.reviews):
        user = table.c.user_id
        regulars = sa.select(user).where(user.is_not(None)).group_by(user).order_by(user)
        found += connection.scalars(regulars.having(sa.func.count() >= EVENTS_OF_A_REGULAR).limit(limit))
    return list(dict.fromkeys(found))[:limit]
