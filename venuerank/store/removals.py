"""Keeps removed reviews and venues, and erased users, out of later loads."""

from collections.abc import Iterable
from typing import Literal

import polars as pl
import sqlalchemy as sa

from venuerank.store import frames
from venuerank.store.identity import hash_key, keyed_hash
from venuerank.store.schema import removals

Kind = Literal["review", "venue", "user"]


def keep_out(connection: sa.Connection, kind: Kind, ids: Iterable[str]) -> None:
    keys = set(_keys(connection, kind, ids)) - _stored_keys(connection, kind)
    frames.insert(connection, removals, pl.DataFrame({"kind": [kind] * len(keys), "key": sorted(keys)}))


def allowed(connection: sa.Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that name nothing which is kept out, in whichever id columns they have."""
    kinds: tuple[Kind, ...] = ("review", "venue", "user")
    for kind in kinds:
        column = f"{kind}_id"
        if column in rows.columns and (barred := _stored_keys(connection, kind)):
            ids = rows[column].drop_nulls().unique().to_list()
            out = [id_ for id_, key in zip(ids, _keys(connection, kind, ids), strict=True) if key in barred]
            rows = rows.filter(~pl.col(column).is_in(out).fill_null(False))
    return rows


def _keys(connection: sa.Connection, kind: Kind, ids: Iterable[str]) -> list[str]:
    if kind != "user":
        return list(ids)
    secret = hash_key(connection)
    return [keyed_hash(secret, user_id) for user_id in ids]


def _stored_keys(connection: sa.Connection, kind: Kind) -> set[str]:
    return set(connection.scalars(sa.select(removals.c.key).where(removals.c.kind == kind)))
