"""A page of signals, as the API and the pages show it."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from recommender.parameters import parse_count, parse_day, parse_text
from venuerank.guide import MAX_OFFSET
from venuerank.store import findings
from venuerank.store.snapshots import until_end_of
from venuerank.workspace import Workspace


@dataclass(frozen=True)
class Signal(findings.Signal):
    time: datetime | None  # type: ignore[assignment]  # the store's seconds, to be written in ISO 8601


@dataclass(frozen=True)
class SignalPage:
    total: int
    offset: int
    signals: tuple[Signal, ...]


def signal_page(
    workspace: Workspace,
    *,
    limit: int,
    offset: int = 0,
    venue: str | None = None,
    rule: str | None = None,
    day: date | str | None = None,
) -> SignalPage:
    with workspace.store.reading() as connection:
        found, total = findings.list_signals(
            connection,
            until_end_of(parse_day("day", day), workspace.settings.zone),
            venue_id=parse_text("venue", venue),
            rule=parse_text("rule", rule),
            offset=parse_offset(offset),
            limit=parse_count("limit", limit, default=limit),
        )
    return SignalPage(total, offset, tuple(map(_dated, found)))


def _dated(signal: findings.Signal) -> Signal:
    time = None if signal.time is None else datetime.fromtimestamp(signal.time, UTC)
    return replace(Signal(**vars(signal)), time=time)


def parse_offset(offset: int) -> int:
    return parse_count("offset", offset, default=0, low=0, high=MAX_OFFSET)
