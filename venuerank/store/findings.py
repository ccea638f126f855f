"""Signals and flags as people read them, the operator's verdicts, and erasing a user from them."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from venuedata.errors import UserError
from venuedata.times import DAY, UNDATED
from venuerank.store import frames, schema
from venuerank.store.alerts import alerts
from venuerank.store.signals import flags, signals, standing, verdicts
from venuerank.store.snapshots import END_OF_TIME

Verdict = Literal["clear", "confirm"]
State = Literal["pending", "decided", "clear", "confirm"]

RENEWAL_SECONDS = 14 * DAY


@dataclass(frozen=True)
class Signal:
    signal_id: str
    rule: str
    time: int | None  # None if its events are undated
    venue_id: str | None
    venue_name: str | None
    user_id: str | None
    strength: float
    evidence: dict[str, Any]
    flagged: int
    sentence: str  # names no user


@dataclass(frozen=True)
class Flag:
    event_id: str
    kind: str  # review or checkin
    venue_id: str
    venue_name: str | None
    user_id: str | None
    time: int | None
    rating: float | None
    text: str | None
    verdict: Verdict | None
    rules: tuple[str, ...]
    signal_ids: tuple[str, ...]


def list_signals(
    connection: sa.Connection,
    until: int = END_OF_TIME,
    *,
    venue_id: str | None = None,
    rule: str | None = None,
    since: int | None = None,
    renewals: bool = False,
    offset: int = 0,
    limit: int | None = 50,
) -> tuple[list[Signal], int]:
    """A page, the newest first, and the number on all pages.

    Of a signal that is renewed day after day only the latest is listed, unless `renewals` is set.
    """
    later, own_flags = signals.alias("later"), flags.c.signal_id == signals.c.signal_id
    renewed = sa.exists().where(
        later.c.rule == signals.c.rule,
        later.c.subject == signals.c.subject,
        *(later.c[name].is_not_distinct_from(signals.c[name]) for name in ("venue_id", "user_id")),
        later.c.time.between(signals.c.time + 1, signals.c.time + RENEWAL_SECONDS),
        standing(until, later),
    )
    flagged = sa.select(sa.func.count()).where(own_flags, flags.c.time < until).scalar_subquery()
    query = sa.select(signals, schema.venues.c.name, flagged.label("flagged")).where(standing(until))
    query = query.outerjoin(schema.venues, schema.venues.c.venue_id == signals.c.venue_id)
    if not renewals:
        query = query.where(~renewed | sa.exists().where(own_flags))
    if venue_id is not None:
        query = query.where(
            _at_venue(signals, venue_id) | signals.c.signal_id.in_(_flagging(venue_id, until))
        )
    if rule is not None:
        query = query.where(signals.c.rule == rule)
    if since is not None:
        query = query.where(signals.c.time >= since)
    rows, total = _page(connection, query.order_by(signals.c.time.desc(), signals.c.signal_id), offset, limit)
    return [_signal(row) for row in rows], total


def sentence(summary: str, venue: str | None, flagged: int) -> str:
    told = f"{venue}: {summary}" if venue else summary[:1].upper() + summary[1:]
    return f"{told}. {flagged:,} flagged." if flagged else f"{told}."


def _signal(row: Any) -> Signal:
    return Signal(
        signal_id=row.signal_id,
        rule=row.rule,
        time=None if row.time == UNDATED else row.time,
        venue_id=row.venue_id,
        venue_name=row.name,
        user_id=row.user_id,
        strength=row.strength,
        evidence=json.loads(row.evidence),
        flagged=row.flagged,
        sentence=sentence(row.summary, row.name or row.venue_id, row.flagged),
    )


def list_flags(
    connection: sa.Connection,
    *,
    state: State | None = None,
    venue_id: str | None = None,
    signal_id: str | None = None,
    rule: str | None = None,
    offset: int = 0,
    limit: int | None = 50,
) -> tuple[list[Flag], int]:
    """A page of the events that have a flag or a verdict, the newest first, and the number on all pages."""
    marked: Any = sa.union(sa.select(flags.c.event_id), sa.select(verdicts.c.event_id))
    if signal_id is not None or rule is not None:
        given = {"signal_id": signal_id, "rule": rule}
        chosen = (signals.c[name] == value for name, value in given.items() if value is not None)
        marked = sa.select(flags.c.event_id).where(flags.c.signal_id == signals.c.signal_id, *chosen)
    events = sa.union_all(
        *(_events(table, marked, venue_id) for table in (schema.reviews, schema.checkins))
    ).subquery()
    query = sa.select(events, verdicts.c.verdict).outerjoin(
        verdicts, verdicts.c.event_id == events.c.event_id
    )
    if state is not None:
        undecided = verdicts.c.verdict.is_(None)
        query = query.where(
            {"pending": undecided, "decided": ~undecided}.get(state, verdicts.c.verdict == state)
        )
    query = query.order_by(events.c.time.desc().nulls_last(), events.c.event_id)
    rows, total = _page(connection, query, offset, limit)
    causes: dict[str, dict[str, str]] = {row.event_id: {} for row in rows}
    of_page = sa.select(flags.c.event_id, signals.c.signal_id, signals.c.rule).where(
        flags.c.signal_id == signals.c.signal_id, frames.among(connection, flags.c.event_id, causes)
    )
    for event_id, cause, name in connection.execute(of_page.order_by(signals.c.signal_id)):
        causes[event_id][cause] = name
    return [
        Flag(**row._asdict(), rules=tuple(dict.fromkeys(cause.values())), signal_ids=tuple(cause))
        for row, cause in zip(rows, causes.values(), strict=True)
    ], total


def _events(table: sa.Table, marked: Any, venue_id: str | None) -> sa.Select[Any]:
    (key,) = table.primary_key
    venue = sa.func.coalesce(schema.aliases.c.venue_id, table.c.venue_id)
    said = (
        table.c.get(name, sa.cast(None, kind)).label(name)
        for name, kind in (("rating", sa.Double), ("text", sa.Text))
    )
    query = sa.select(
        key.label("event_id"),
        sa.literal(table.name.removesuffix("s")).label("kind"),
        venue.label("venue_id"),
        schema.venues.c.name.label("venue_name"),
        table.c.user_id,
        table.c.time,
        *said,
    ).select_from(table)
    query = query.outerjoin(schema.aliases, schema.aliases.c.alias == table.c.venue_id)
    query = query.outerjoin(schema.venues, schema.venues.c.venue_id == venue).where(key.in_(marked))
    return query if venue_id is None else query.where(_at_venue(table, venue_id))


def _at_venue(table: sa.Table, venue_id: str) -> sa.ColumnElement[bool]:
    """Under any of the venue's ids."""
    merged = schema.aliases.alias()
    survivor = sa.select(merged.c.venue_id).where(merged.c.alias == venue_id).scalar_subquery()
    venue, others = sa.func.coalesce(survivor, venue_id), schema.aliases.alias()
    return table.c.venue_id.in_(
        sa.union(sa.select(venue), sa.select(others.c.alias).where(others.c.venue_id == venue))
    )


def _flagging(venue_id: str, until: int) -> sa.Select[str]:
    """The signals, such as those of a spree, that flag a review of the venue."""
    theirs = flags.alias()
    reviews = sa.select(schema.reviews.c.review_id).where(_at_venue(schema.reviews, venue_id))
    return sa.select(theirs.c.signal_id).where(theirs.c.event_id.in_(reviews), theirs.c.time < until)


def _page(
    connection: sa.Connection, query: sa.Select[Any], offset: int, limit: int | None
) -> tuple[list[Any], int]:
    total = connection.scalar(sa.select(sa.func.count()).select_from(query.order_by(None).subquery()))
    return list(connection.execute(query.offset(offset).limit(limit))), total or 0


def set_verdict(connection: sa.Connection, ids: Collection[str], verdict: Verdict | None) -> int:
    """Decides on events, given by their own ids or their signal's; None takes a verdict back.

    Confirming discounts an event that no rule flagged, too. Returns the number of events.
    """
    named = sa.select(flags.c.signal_id, flags.c.event_id).where(
        frames.among(connection, flags.c.signal_id, ids)
    )
    pairs = [tuple(pair) for pair in connection.execute(named)]
    for key in (schema.reviews.c.review_id, schema.checkins.c.checkin_id):
        pairs += [
            (id_, id_) for id_ in connection.scalars(sa.select(key).where(frames.among(connection, key, ids)))
        ]
    if unknown := set(ids) - {given for given, _ in pairs}:
        raise UserError(f'"{min(unknown)}" is not the id of a review, a check-in or a signal with flags.')
    events = {event_id for _, event_id in pairs}
    connection.execute(verdicts.delete().where(frames.among(connection, verdicts.c.event_id, events)))
    if verdict and events:
        now = int(time.time())
        connection.execute(
            verdicts.insert(), [{"event_id": id_, "verdict": verdict, "time": now} for id_ in events]
        )
    return len(events)


def forget_in_signals(connection: sa.Connection, user_id: str) -> int:
    """Erases a user, whose events must still be stored. Returns how many signals told of them.

    Signals about the user go, with their alerts. Others lose the user's events and keep their other flags
    until the next run, which replays everything.
    """
    from venuerank.store.replays import checkpoints  # loads the rule engine, which readers do without

    theirs = {
        event_id
        for table in (schema.reviews, schema.checkins)
        for event_id in connection.scalars(sa.select(*table.primary_key).where(table.c.user_id == user_id))
    }
    for table in (flags, verdicts):
        connection.execute(table.delete().where(frames.among(connection, table.c.event_id, theirs)))
    traces, gone, amended = theirs | {user_id}, [], 0
    for row in connection.execute(signals.select()).all():
        evidence = json.loads(row.evidence)
        events = evidence.pop("events", [])
        if row.user_id == user_id or any(value in traces for value in evidence.values()):
            gone.append(row.signal_id)
        elif theirs.intersection(events):
            evidence["events"] = [event_id for event_id in events if event_id not in theirs]
            amendment = signals.update().values(evidence=json.dumps(evidence, ensure_ascii=False))
            amended += connection.execute(amendment.where(signals.c.signal_id == row.signal_id)).rowcount
    for key in (signals.c.signal_id, flags.c.signal_id, alerts.c.alert_id):
        connection.execute(key.table.delete().where(frames.among(connection, key, gone)))
    connection.execute(checkpoints.delete())
    return len(gone) + amended
