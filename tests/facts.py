"""Short ways to put facts into a store and read them back."""

from datetime import UTC, datetime

from venuedata.tables import INCOMING_CHECKINS, INCOMING_REVIEWS, VENUES, Records, frame
from venuerank.store.loading import Load
from venuerank.store.snapshots import read_snapshot


def seconds(text):
    """An ISO time as seconds since 1970; UTC unless it says otherwise."""
    moment = datetime.fromisoformat(text)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _written(row):
    if not row.get("time"):
        return row
    moment = datetime.fromisoformat(row["time"])
    offset = moment.utcoffset()
    return {
        "clock": int(moment.replace(tzinfo=UTC).timestamp()),
        "utc_offset": None if offset is None else int(offset.total_seconds()),
        "precision": "day" if len(row["time"]) == 10 else "second",
        **row,
    }


def records(venues=(), reviews=(), checkins=()):
    """Rows are dicts with the export columns as keys; `time` is ISO text."""
    return Records(
        frame(VENUES, venues),
        frame(INCOMING_REVIEWS, map(_written, reviews)),
        frame(INCOMING_CHECKINS, map(_written, checkins)),
    )


def load(workspace, kind="import", source=None, **rows):
    with workspace.store.writing() as connection:
        loading = Load(connection, kind, zone=workspace.settings.zone, source=source)
        loading.add(connection, records(**rows))
    return loading


def snapshot(workspace, day=None):
    with workspace.store.reading() as connection:
        return read_snapshot(connection, day, workspace.settings.zone)
