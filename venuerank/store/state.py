"""Single named values: the hash key, the current release, the tuned settings."""

import sqlalchemy as sa

from venuerank.store.schema import state


def read_state(connection: sa.Connection, key: str) -> str | None:
    return connection.scalar(sa.select(state.c.value).where(state.c.key == key))


def write_state(connection: sa.Connection, key: str, value: str) -> None:
    connection.execute(state.delete().where(state.c.key == key))
    connection.execute(state.insert().values(key=key, value=value))
