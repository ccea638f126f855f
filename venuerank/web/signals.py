"""A page of signals, as the API and the pages show it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from recommender.parameters import parse_count, parse_day, parse_text
from venuerank.guide import MAX_OFFSET
from venuerank.store.findings import list_signals
from venuerank.store.snapshots import until_end_of
from venuerank.workspace import Workspace


@dataclass(frozen=True)
class Signal:
    signal_id: str
    rule: str
    time: datetime | None  # None if its events are undated
    venue_id: str | None
    venue_name: str | None
    user_id: str | None
    strength: float
    evidence: dict[str, Any]
    flagged: int
    sentence: str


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
        found, total = list_signals(
            connection,
            until_end_of(parse_day("day", day), workspace.settings.zone),
            venue_id=parse_text("venue", venue),
            rule=parse_text("rule", rule),
            offset=parse_offset(offset),
            limit=parse_count("limit", limit, default=limit),
        )
    dated = (vars(one) | {"time": one.time and datetime.fromtimestamp(one.time, UTC)} for one in found)
    return SignalPage(total, offset, tuple(Signal(**fields) for fields in dated))


def parse_offset(offset: int) -> int:
    return parse_count("offset", offset, default=0, low=0, high=MAX_OFFSET)
