"""The register of releases, and the one pointer to the current release."""

import time
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Column, Date, Integer, Table, Text

from venuerank.store.schema import metadata
from venuerank.store.state import read_state, write_state

releases = Table(
    "releases",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("day", Date, nullable=False, index=True),
    Column("model", Text, nullable=False),
    Column("started_from", Integer),
    Column("load_id", Integer, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("summary", JSON, nullable=False),
)


@dataclass(frozen=True)
class Release:
    number: int
    day: date
    model: str
    started_from: int | None  # the release whose model this one's training began with
    load_id: int  # the newest load that its run could see
    created: int
    summary: dict[str, Any]  # counts, and quality on validation


def list_releases(connection: sa.Connection, *where: Any, limit: int | None = None) -> list[Release]:
    """The latest day first, and within a day the newest first."""
    query = releases.select().where(*where).order_by(releases.c.day.desc(), releases.c.number.desc())
    return [Release(*row) for row in connection.execute(query.limit(limit))]


def _first(connection: sa.Connection, *where: Any) -> Release | None:
    return next(iter(list_releases(connection, *where, limit=1)), None)


def release_numbered(connection: sa.Connection, number: int) -> Release | None:
    return _first(connection, releases.c.number == number)


def current_release(connection: sa.Connection) -> Release | None:
    number = read_state(connection, "current_release")
    return None if number is None else release_numbered(connection, int(number))


def release_of(connection: sa.Connection, day: date) -> Release | None:
    return _first(connection, releases.c.day == day)


def newest_release_until(connection: sa.Connection, day: date) -> Release | None:
    return _first(connection, releases.c.day <= day)


def make_current(connection: sa.Connection, release: Release) -> None:
    write_state(connection, "current_release", str(release.number))


def published_days(connection: sa.Connection) -> list[date]:
    """The latest first."""
    return list(connection.scalars(sa.select(releases.c.day).distinct().order_by(releases.c.day.desc())))


def next_number(connection: sa.Connection) -> int:
    return (connection.scalar(sa.select(sa.func.max(releases.c.number))) or 0) + 1


def register(connection: sa.Connection, day: date, *, backfill: bool, **details: Any) -> Release:
    """Numbers a release. It becomes current unless a later day is published; a backfill, only if none is."""
    release = Release(number=next_number(connection), day=day, created=int(time.time()), **details)
    is_latest = _first(connection, releases.c.day > day) is None
    connection.execute(releases.insert().values(vars(release)))
    if current_release(connection) is None or (is_latest and not backfill):
        make_current(connection, release)
    return release
