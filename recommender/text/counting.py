"""Adds up analysed reviews, and what venues say of themselves, into tallies."""

from itertools import pairwise

import numpy as np
import polars as pl

from recommender.text.analysis import NEUTRAL_BAND
from recommender.text.model import TextModel
from recommender.text.tally import Tally

# A name or a category says more of a venue than a tag does, which any visitor may add. In reviews.
LABEL_WEIGHT, TAG_WEIGHT = 4.0, 1.0
HALF_KNOWN = 2.0  # reviews that make a venue half known for something ...
HALF_KNOWN_SHARE = 0.05  # ... and this share of all its reviews besides: in a thousand, anything comes up
UNHAPPY_WEIGHT = 0.3  # of a mention in a negative review
AGAINST_WEIGHT = 1.0
TERMS_KEPT = 300  # for each venue, the most telling
CHUNK_REVIEWS = 50_000
QUOTABLE_TERMS = 8  # a review about this long makes the best quotation


def witnesses(model: TextModel, venues: pl.DataFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """Everything that speaks of a venue, with its `weight`: the reviews, then its labels and its tags.

    A review's number is in `quoted`, and `appeal` ranks it as a quotation. The rows are in order of venue.
    """
    columns = ["venue", "terms", "contexts", "contexts_against"]
    awkward = (pl.col("terms").list.len().clip(1) / QUOTABLE_TERMS).log().abs()
    parts = [
        reviews.with_row_index("quoted").select(
            *columns,
            "themes",
            "quoted",
            "score",
            weight=pl.when(pl.col("score") < -NEUTRAL_BAND).then(UNHAPPY_WEIGHT).otherwise(1.0),
            awkward=awkward / 4,
        )
    ]
    labels = pl.concat_list(pl.col("name"), "categories")
    for listed, weight in [(labels, LABEL_WEIGHT), (pl.col("tags"), TAG_WEIGHT)]:
        texts = venues.select(listed.list.join("\n")).to_series()
        read = model.subjects(texts).with_row_index("venue")
        parts.append(read.with_columns(weight=pl.lit(weight, pl.Float64)))
    return pl.concat(parts, how="diagonal").sort("venue", maintain_order=True)


def tally_terms(said: pl.DataFrame, review_counts: np.ndarray) -> Tally:
    """Venues are taken a few at a time, and keep only the terms that set them apart."""
    venue = said["venue"].to_numpy()
    bounds = [0, *np.searchsorted(venue, venue[CHUNK_REVIEWS::CHUNK_REVIEWS]).tolist(), len(said)]
    parts = [_count(said[start:end], pl.col("terms"), 1) for start, end in pairwise(bounds)]
    spread = pl.concat(part["subject"] for part in parts).value_counts(name="venues")
    telling = pl.col("weight").log1p() * (1 + len(review_counts) / pl.col("venues")).log()
    kept = (
        part.join(spread, on="subject")
        .sort(telling, "subject", descending=True)
        .filter(pl.int_range(pl.len()).over("venue") < TERMS_KEPT)
        for part in parts
    )
    return Tally.of(_with_strength(pl.concat(kept), review_counts))


def tally_contexts(said: pl.DataFrame, review_counts: np.ndarray, names: list[str]) -> Tally:
    def counted(column: str) -> pl.DataFrame:
        number = pl.element().replace_strict(names, range(len(names)), return_dtype=pl.UInt32)
        return _count(said, pl.col(column).list.eval(number), 1)

    against = counted("contexts_against").select("venue", "subject", against="count")
    cells = counted("contexts").join(against, on=["venue", "subject"], how="full", coalesce=True)
    cells = cells.with_columns(pl.col("count", "weight", "against").fill_null(0))
    net = pl.col("weight") - AGAINST_WEIGHT * pl.col("against")
    return Tally.of(_with_strength(cells.with_columns(weight=net), review_counts))


def tally_themes(said: pl.DataFrame, review_counts: np.ndarray, sides: np.ndarray) -> Tally:
    """A complaint is best quoted from an unhappy review."""
    leaning = pl.lit(pl.Series(sides - 1)).gather(pl.col("subject"))
    cells = _count(said, pl.col("themes"), leaning)
    return Tally.of(_with_strength(cells.with_columns(weight="count"), review_counts))


def _count(said: pl.DataFrame, subjects: pl.Expr, leaning: pl.Expr | int) -> pl.DataFrame:
    rows = said.lazy().select("venue", "weight", "quoted", "score", "awkward", subject=subjects)
    rows = rows.explode("subject").drop_nulls("subject")
    # The appeal rides in the high bits, so that one maximum finds the most appealing review's number.
    appeal = ((pl.col("score") * leaning - pl.col("awkward") + 8) * 1000).cast(pl.Int64)
    return (
        rows.with_columns(best=appeal * 2**32 + pl.col("quoted"))
        .group_by("venue", "subject")
        .agg(pl.sum("weight"), pl.max("best"), count=pl.count("quoted"))
        .select(
            "venue",
            "subject",
            "count",
            pl.col("weight").round(3).cast(pl.Float32),
            quoted=(pl.col("best") % 2**32).cast(pl.UInt32),
        )
        .collect()
    )


def _with_strength(cells: pl.DataFrame, review_counts: np.ndarray) -> pl.DataFrame:
    half = HALF_KNOWN + HALF_KNOWN_SHARE * review_counts[cells["venue"].to_numpy()]
    weight = cells["weight"].to_numpy()
    return cells.with_columns(strength=weight / (np.abs(weight) + half))
