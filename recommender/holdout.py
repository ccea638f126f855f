"""One global cut of the facts into what is learnt from and what is held out."""

import zlib
from dataclasses import replace

import polars as pl

from recommender.history import aggregates_without
from venuedata.snapshot import Snapshot

LOTTERY_SIZE = 2**31 - 1  # a prime


def cut(snapshot: Snapshot, share: float) -> tuple[Snapshot, Snapshot]:
    """The earlier events and the later ones, which are about `share` of those that have a user.

    Where most events are undated, or of one moment, the later ones are all the events of some pairs of
    user and venue. A pair's side depends on its ids alone, so it stays the same as the data grows.
    Sites' aggregate ratings would give the later reviews away, so those are taken out of them.
    """
    moment = cut_time(snapshot, share)
    signals = snapshot.signals
    if moment is None:
        held = (lottery("user_id") * lottery("venue_id") % LOTTERY_SIZE / LOTTERY_SIZE < share).fill_null(
            False
        )
    else:
        held, signals = (pl.col("time") >= moment).fill_null(False), signals.filter(pl.col("time") < moment)
    later = replace(snapshot, reviews=snapshot.reviews.filter(held), checkins=snapshot.checkins.filter(held))
    earlier = Snapshot(
        snapshot.venues.with_columns(aggregates_without(snapshot.venues, later.reviews)),
        snapshot.reviews.filter(~held),
        snapshot.checkins.filter(~held),
        signals,
        snapshot.zone,
    )
    return earlier, later


def cut_time(snapshot: Snapshot, share: float) -> int | None:
    """The first moment that is held out; None where the cut is by pairs."""
    both = pl.concat([events.select("user_id", "time") for events in (snapshot.reviews, snapshot.checkins)])
    times = both.drop_nulls("user_id")["time"]
    dated, wanted = times.drop_nulls().sort(), max(round(share * len(times)), 1)
    if len(dated) < max(len(times) / 2, wanted + 1):
        return None
    moment = dated[-wanted]
    return moment if (dated >= moment).sum() <= len(times) * (1 + share) / 2 else None


def lottery(column: str) -> pl.Expr:
    """A whole number below `LOTTERY_SIZE` that looks random and depends only on the id."""

    def draw(ids: pl.Series) -> pl.Series:
        distinct = ids.drop_nulls().unique()
        numbers = [zlib.crc32(name.encode()) * 48271 % LOTTERY_SIZE for name in distinct]
        return ids.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)

    return pl.col(column).map_batches(draw, pl.Int64)
