"""The streams that a rule may read, and their fields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import polars as pl

from cep import baselines
from cep.copies import find_copies
from cep.options import RuleOptions
from cep.silences import find_silences
from venuedata.tables import Columns
from venuedata.times import UNDATED, Precision

# What the rules are given. `time` is when the event counts from, in seconds; null is older than any day.
EVENTS: Columns = {
    "event_id": pl.String,
    "kind": pl.Categorical,  # review or checkin
    "user_id": pl.Categorical,
    "name_only": pl.Boolean,
    "venue_id": pl.Categorical,
    "source": pl.Categorical,
    "time": pl.Int64,
    "precision": pl.Categorical,
    "lat": pl.Float32,
    "lon": pl.Float32,
    "rating": pl.Float64,
    "wording": pl.Int64,  # equal for equal texts
}
TEXTS: Columns = {
    "wording": pl.Int64,
    "polarity": pl.Float32,
    "hazard": pl.Boolean,
    "letters": pl.Int32,
    "sketch": pl.Binary,
}
OUTAGES: Columns = {"source": pl.String, "start": pl.Int64, "end": pl.Int64}  # when a source was broken

_ANY = {"event_id": "string", "time": "long", "day": "long", "venue_id": "string", "source": "string"}
_EVENT = _ANY | {
    **dict.fromkeys(("kind", "user_id", "visitor"), "string"),
    **dict.fromkeys(("exact", "newcomer", "complaint"), "bool"),
    **dict.fromkeys(("lat", "lon", "usual_visits"), "double"),
    "account_events": "long",
    "standing": "int",
}
_REVIEW = _EVENT | {
    **dict.fromkeys(("rating", "polarity", "usual_reviews", "usual_rating", "usual_standing"), "double"),
    **dict.fromkeys(("rated", "hazard"), "bool"),
    **dict.fromkeys(("side", "letters"), "int"),
    "wording": "long",
}
_HOP = {"previous_id": "string", "km": "double", "minutes": "double"}
FIELDS = {
    "Reviews": _REVIEW,
    "Checkins": _EVENT | _HOP,
    "Events": _REVIEW | _HOP,
    "Copies": _REVIEW | {"original_id": "string", "similarity": "double"},
    "Silences": _ANY | {"silent_days": "long", "missed": "double", "broken": "bool"},
}

CLEAR_POLARITY = 0.5  # a text without stars takes a side from here on

_BASELINES: dict[str, Callable[[pl.DataFrame], pl.Series]] = {
    baseline.__name__: baseline
    for baseline in (
        baselines.account_events,
        baselines.standing,
        baselines.newcomer,
        baselines.usual_standing,
        baselines.usual_reviews,
        baselines.usual_visits,
        baselines.usual_rating,
    )
}
_DERIVED = {
    "visitor": pl.coalesce(pl.col("author").cast(pl.String), "event_id"),
    "complaint": pl.col("side") < 0,
    "rated": pl.col("rating").is_not_null(),
}
_TIMED = pl.col("precision").is_in([Precision.SECOND.value, Precision.DAY.value])


def day_number(zone: str, column: str = "time") -> pl.Expr:
    """The calendar day of a time in seconds, counted from 1970."""
    moment = pl.from_epoch(pl.col(column).clip(UNDATED)).dt.replace_time_zone("UTC")
    return moment.dt.convert_time_zone(zone).dt.date().cast(pl.Int32)


@dataclass
class Streams:
    """Events in the order of time and then id, whatever order they arrived in."""

    events: pl.DataFrame
    copies: pl.DataFrame
    outages: pl.DataFrame
    options: RuleOptions
    zone: str

    @classmethod
    def of(
        cls, events: pl.DataFrame, texts: pl.DataFrame, outages: pl.DataFrame, options: RuleOptions, zone: str
    ) -> Self:
        """Takes frames with the columns of `EVENTS`, `TEXTS` and `OUTAGES`."""
        events = events.with_columns(pl.col("time").fill_null(UNDATED).clip(UNDATED)).sort("time", "event_id")
        numbered = texts.select("wording").with_row_index("text")
        text = events.select("wording").join(numbered, on="wording", how="left", maintain_order="left")[
            "text"
        ]
        events = events.hstack(texts.select(pl.col("polarity", "hazard", "letters").gather(text)))
        events = events.with_columns(
            author="user_id",
            user_id=pl.when(~pl.col("name_only").fill_null(False)).then("user_id"),
            day=day_number(zone),
            exact=(pl.col("precision") == Precision.SECOND.value).fill_null(False),
            hazard=pl.col("hazard").fill_null(False),
            side=_side(),
            flagged_from=pl.lit(None, pl.Int64),
        )
        worded = events.select("event_id", "author", "venue_id", "source", text)
        worded = worded.filter(events["letters"] >= options.copies.letters)
        worded = worded.with_columns(texts["sketch"].gather(worded["text"]))
        return cls(events, find_copies(worded, options.copies.similarity), outages, options, zone)

    def discount(self, flags: pl.DataFrame) -> None:
        """Leaves out the events that are flagged by the end of their own day.

        Those flagged on a later day did count until then. They stay, marked with `flagged_from`.
        """
        first = flags.group_by("event_id").agg(flagged_from=pl.col("time").min())
        first = first.with_columns(flag_day=day_number(self.zone, "flagged_from"))
        marks = self.events.select("event_id", "day").join(
            first, on="event_id", how="left", maintain_order="left"
        )
        counted = (marks["flag_day"] > marks["day"]).fill_null(True)
        self.events = self.events.with_columns(marks["flagged_from"]).filter(counted)

    def rows(self, stream: str, fields: list[str]) -> pl.DataFrame:
        """The stream with these fields, and with those that any signal needs."""
        wanted = list(dict.fromkeys(["event_id", "time", "day", "venue_id", "flagged_from", *fields]))
        if stream == "Silences":
            timed = self.events.select("event_id", "time", "venue_id", "source").filter(
                self.events.select(_TIMED).to_series()
            )
            silences = find_silences(timed, self.options.quiet.days, self.outages)
            return silences.with_columns(
                day=day_number(self.zone), flagged_from=pl.lit(None, pl.Int64)
            ).select(wanted)
        events = self.events.with_columns(
            _BASELINES[name](self.events).alias(name) for name in wanted if name in _BASELINES
        )
        if _HOP.keys() & fields:
            events = events.hstack(baselines.hops(events))
        rows = events.lazy().with_columns(**_DERIVED)
        if stream == "Copies":
            rows = rows.join(self.copies.lazy(), on="event_id", maintain_order="left")
        else:
            kinds = {"Reviews": ["review"], "Checkins": ["checkin"]}.get(stream, ["review", "checkin"])
            rows = rows.filter(_TIMED, pl.col("kind").is_in(kinds))
        return rows.select(wanted).collect()


def _side() -> pl.Expr:
    """1 for praise, -1 for an attack, 0 for neither."""
    lean = pl.coalesce(pl.col("rating") - 3, pl.col("polarity") / CLEAR_POLARITY)
    return pl.when(lean.abs() >= 1).then(lean.sign()).otherwise(0).cast(pl.Int32)
