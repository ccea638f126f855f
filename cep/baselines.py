"""What was usual as of each event. Nothing here looks at a later event, so a day's signals never change.

Each function takes events in the order of time, and gives one value for each.
"""

import numpy as np
import polars as pl

from cep.timeline import Timeline, groups_of
from venuedata.distance import distance_km
from venuedata.times import DAY, Precision

NEW_ACCOUNT_DAYS = 14  # an account made for a campaign often warms up, or serves twice
FULL_STANDING = 3
SHORTEST_BASELINE_DAYS = 21
FEWEST_BASELINE_REVIEWS = 10
YEAR = 365 * DAY

_DATED = pl.col("precision") != Precision.UNKNOWN.value
_REVIEW = pl.col("kind") == "review"
_EARLIER_EVENTS = pl.when(pl.col("author").is_not_null()).then(pl.int_range(pl.len()).over("author"))


def account_events(events: pl.DataFrame) -> pl.Series:
    return events.select(_EARLIER_EVENTS).to_series()


def standing(events: pl.DataFrame) -> pl.Series:
    """How well the account is known: its earlier events up to three, and none in its first two weeks."""
    is_new = pl.col("time") - pl.col("time").first().over("author") < NEW_ACCOUNT_DAYS * DAY
    return events.select(_EARLIER_EVENTS.clip(upper_bound=FULL_STANDING) * ~is_new).to_series()


def newcomer(events: pl.DataFrame) -> pl.Series:
    return standing(events) < FULL_STANDING


def usual_standing(events: pl.DataFrame) -> pl.Series:
    """The mean standing of the source's reviewers in the year until a week ago, in steps of 0.1.

    The steps keep one late review from changing this field, and so forcing a replay, at every venue.
    New accounts count here as they are, or a young source would seem to have no others.
    """
    counted = _REVIEW & pl.col("author").is_not_null() & _DATED
    earlier = pl.when(counted).then(_EARLIER_EVENTS.clip(upper_bound=FULL_STANDING))
    total, reviews = _totals(events, ["source"], YEAR, 7 * DAY, earlier, counted)
    return _where(reviews >= FEWEST_BASELINE_REVIEWS, (total / reviews).round(1))


def usual_reviews(events: pl.DataFrame) -> pl.Series:
    """The venue's daily reviews on this review's side, in the year until a week ago."""
    return _daily_rate(events, ["side"], _REVIEW, YEAR, 7 * DAY)


def usual_visits(events: pl.DataFrame) -> pl.Series:
    """The venue's daily check-ins and reviews, complaints aside, in the 120 days until two weeks ago."""
    return _daily_rate(events, [], pl.col("side") >= 0, 120 * DAY, 14 * DAY)


def usual_rating(events: pl.DataFrame) -> pl.Series:
    """The venue's mean rating in the three years until 30 days ago."""
    rating = pl.when(_DATED).then("rating")
    millistars, count = _totals(
        events, ["venue_id", "source"], 3 * YEAR, 30 * DAY, (1000 * rating).round(), rating.is_not_null()
    )
    return _where(count >= FEWEST_BASELINE_REVIEWS, millistars / count / 1000)


def hops(events: pl.DataFrame) -> pl.DataFrame:
    """For a check-in with an exact time and a place: the account's previous one, and how far off it was."""
    placed = ~_REVIEW & pl.col("exact") & pl.all_horizontal(pl.col("user_id", "lat", "lon").is_not_null())
    previous = pl.when(placed).then(pl.col("row").shift().over("user_id", placed))
    earlier = events.with_row_index("row").select(previous).to_series()
    here = events.select("event_id", "time", "lat", "lon")
    before = here.select(pl.all().gather(earlier))
    km = distance_km(*(place[axis].to_numpy() for place in (before, here) for axis in ("lat", "lon")))
    minutes = (here["time"] - before["time"]) / 60
    return pl.DataFrame({"previous_id": before["event_id"], "km": km, "minutes": minutes}).fill_nan(None)


def _daily_rate(events: pl.DataFrame, keys: list[str], counted: pl.Expr, length: int, lag: int) -> pl.Series:
    """Per source, since a source that is added later says nothing of the time before its first event."""
    (count,) = _totals(events, ["venue_id", "source", *keys], length, lag, counted & _DATED)
    opened = pl.col("time").filter(_DATED).min().over("venue_id", "source")
    days = events.select((pl.col("time") - lag - opened).clip(upper_bound=length) / DAY).to_series()
    return _where(days >= SHORTEST_BASELINE_DAYS, (count + 1) / days)  # one more, so that no rate is zero


def _totals(events: pl.DataFrame, keys: list[str], length: int, lag: int, *of: pl.Expr) -> list[pl.Series]:
    timeline = Timeline(groups_of(events, *keys), events["time"].to_numpy())
    columns = (events.select(value.cast(pl.Int32).fill_null(0)).to_series() for value in of)
    return [pl.Series(timeline.totals(np.asarray(column), length + lag, lag)) for column in columns]


def _where(known: pl.Series, values: pl.Series) -> pl.Series:
    return pl.select(pl.when(known).then(values)).to_series()
