"""Turns the absence of events into events."""

import numpy as np
import polars as pl

from cep.timeline import Timeline, groups_of
from venuedata.times import DAY

BASELINE = 90 * DAY
FEWEST_EVENTS = 5  # in the baseline; a venue with fewer was silent already


def find_silences(events: pl.DataFrame, days: int, outages: pl.DataFrame) -> pl.DataFrame:
    """A row when a venue's last event is `days` old, and another at twice that.

    The row is timed by the next event that the source brings for any venue, so a source that has stopped
    silences nobody. `missed` is what the venue would usually have had, less if the source has slowed down.
    """
    times = events["time"].to_numpy()
    sources = groups_of(events, "source")
    by_source = Timeline(sources, times)
    ones = np.ones(len(times), np.int8)
    lasts = events.select(
        "event_id",
        "venue_id",
        "source",
        since="time",
        until=pl.col("time").shift(-1).over("venue_id").fill_null(2**62),
        group=sources,
        usual=Timeline(groups_of(events, "venue_id", "source"), times).totals(ones, BASELINE, -1),
        source_usual=by_source.totals(ones, BASELINE, -1),
    ).filter(pl.col("usual") >= FEWEST_EVENTS, pl.col("until") - pl.col("since") > days * DAY)
    silences = pl.concat(_judged(lasts, by_source, wait * DAY) for wait in (days, 2 * days))
    overlaps = (pl.col("start") <= pl.col("time")) & (pl.col("end") > pl.col("since"))
    sourced = silences.with_row_index().with_columns(pl.col("source").cast(pl.String))
    broken = sourced.join(outages, on="source").filter(overlaps)["index"]
    silences = silences.with_columns(broken=pl.int_range(pl.len()).is_in(broken.cast(pl.Int64).implode()))
    return silences.drop("since").unique(["time", "event_id"]).sort("time", "event_id")


def _judged(lasts: pl.DataFrame, by_source: Timeline, wait: int) -> pl.DataFrame:
    group, since = lasts["group"].to_numpy(), lasts["since"].to_numpy()
    after = by_source.position(group, since + wait)
    at = np.minimum(after, len(by_source.times) - 1)
    lasts = lasts.with_columns(
        time=by_source.times[at], brought=after - by_source.position(group, since + 1)
    ).filter((after == at) & (by_source.groups[at] == group), pl.col("time") < pl.col("until"))
    silence = pl.col("time") - pl.col("since")
    share = pl.min_horizontal(
        silence / BASELINE, pl.col("brought") / (pl.col("source_usual") - pl.col("usual"))
    )
    missed = (pl.col("usual") * share.fill_nan(0)).round()
    return lasts.select(
        "event_id", "venue_id", "source", "since", "time", silent_days=silence // DAY, missed=missed
    )
