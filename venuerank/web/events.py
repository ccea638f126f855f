"""An app's own check-ins and reviews, as they are posted and stored."""

import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Self

import polars as pl
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from recommender.parameters import ParameterError
from venuedata.tables import INCOMING_CHECKINS, INCOMING_REVIEWS, Columns, Records, frame
from venuedata.times import Precision
from venuerank.store.loading import Load
from venuerank.workspace import Workspace

MAX_EVENTS = 5_000  # of each kind
MAX_ID = 300
MAX_REVIEW = 100_000
EARLIEST_YEAR = 1970
SOURCE = "api"


def _readable_id(text: str) -> str:
    if any(unicodedata.category(character) == "Cc" for character in text):
        raise ValueError("holds a control character")
    return text


def _iso_time(text: str) -> str:
    try:
        year = datetime.fromisoformat(text).year
    except ValueError:
        raise ValueError("must be in ISO 8601, such as 2026-03-31T19:05:00+02:00") from None
    if not EARLIEST_YEAR <= year <= datetime.now(UTC).year + 1:
        raise ValueError(f"must lie between {EARLIEST_YEAR} and now")
    return text


Id = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID), AfterValidator(_readable_id)]
Time = Annotated[
    str,
    StringConstraints(max_length=40),
    AfterValidator(_iso_time),
    Field(description="ISO 8601. Without an offset it is local to the venue.", examples=["2026-03-31T19:05"]),
]


class _Posted(BaseModel):
    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class CheckIn(_Posted):
    """Known by its user, venue and time, so that sending it again adds nothing."""

    user_id: Id | None = None
    venue_id: Id
    time: Time


class Review(_Posted):
    """Known by `review_id`, under which it can be edited; without one, by its content."""

    review_id: Id | None = None
    user_id: Id | None = None
    venue_id: Id
    time: Time | None = None
    rating: float | None = Field(None, ge=1, le=5, strict=True)
    text: str | None = Field(None, max_length=MAX_REVIEW)
    url: str | None = Field(None, max_length=2_000)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.rating is None and not self.text:
            raise ValueError("needs a rating or a text")
        return self


class Events(_Posted):
    checkins: list[CheckIn] = Field([], max_length=MAX_EVENTS, fail_fast=True)
    reviews: list[Review] = Field([], max_length=MAX_EVENTS, fail_fast=True)


@dataclass(frozen=True)
class Stored:
    checkins: int
    reviews: int
    updated: int
    unchanged: int
    kept_out: int


def store_events(workspace: Workspace, events: Events) -> Stored:
    """Stores the whole batch, or nothing of it."""
    records = Records(
        checkins=_frame(events.checkins, INCOMING_CHECKINS), reviews=_frame(events.reviews, INCOMING_REVIEWS)
    )
    with workspace.store.writing() as connection:
        load = Load(connection, "api", zone=workspace.settings.zone, source=SOURCE)
        future = load.add(connection, records)
        for kind, refused in (("checkins", future.checkins), ("reviews", future.reviews)):
            if not refused.is_empty():
                name = f"{kind}[{refused['position'][0]}].time"
                raise ParameterError(name, "lies in the future; without an offset it is local to the venue")
    counts = load.counts
    new = counts["checkins"] + counts["reviews"]
    updated = counts["checkins_updated"] + counts["reviews_updated"]
    unchanged = len(events.checkins) + len(events.reviews) - new - updated - counts["kept_out"]
    return Stored(counts["checkins"], counts["reviews"], updated, unchanged, counts["kept_out"])


def _frame(events: list[CheckIn] | list[Review], columns: Columns) -> pl.DataFrame:
    rows = frame(columns, ({**event.model_dump(), **_written(event.time)} for event in events))
    # A load numbers the identical rows of a file, which would make an event's id depend on its batch.
    identity = [name for name in columns if name not in ("utc_offset", "precision", "url")]
    return rows.with_row_index("position").unique(identity, keep="last", maintain_order=True)


def _written(text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    moment = datetime.fromisoformat(text)
    offset = moment.utcoffset()
    return {
        "clock": int(moment.replace(tzinfo=UTC).timestamp()),
        "utc_offset": None if offset is None else int(offset.total_seconds()),
        "precision": Precision.DAY if len(text) <= len("YYYY-MM-DD") else Precision.SECOND,
    }
