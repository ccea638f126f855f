"""The columns that hold what was read in a text."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from venuedata.tables import Columns

ASPECTS = ("food", "service", "staff", "ambience", "location", "price")
ASPECT_COLUMNS = tuple(f"aspect_{aspect}" for aspect in ASPECTS)
SENTIMENTS = ("negative", "neutral", "positive")
NEUTRAL_BAND = 0.1  # a score no further than this from 0 is neutral

ANALYSIS: Columns = {
    "language": pl.String,  # ISO 639-1; null for a text without letters
    "score": pl.Float32,  # -1 to 1
    **dict.fromkeys(ASPECT_COLUMNS, pl.Float32),  # -1 to 1; null where the aspect is not mentioned
    "contexts": pl.List(pl.String),
    "contexts_against": pl.List(pl.String),
    "terms": pl.List(pl.UInt32),  # hashes of the distinct stems, less stop words and what is negated
    "themes": pl.List(pl.UInt32),  # numbers in the text model's themes
}


def sentiment_of(score: pl.Expr) -> pl.Expr:
    side = 1 + (score > NEUTRAL_BAND).cast(pl.Int8) - (score < -NEUTRAL_BAND).cast(pl.Int8)
    return side.replace_strict(dict(enumerate(SENTIMENTS)), return_dtype=pl.String)


def in_words(analyses: pl.DataFrame) -> pl.DataFrame:
    """`score` and `sentiment`, with `aspects` as "food:positive" and `contexts` as "brunch;not kids"."""
    aspects = (
        f"{aspect}:" + sentiment_of(pl.col(column))
        for aspect, column in zip(ASPECTS, ASPECT_COLUMNS, strict=True)
    )
    return analyses.select(
        pl.col("score").cast(pl.Float64).round(4) + 0.0,
        sentiment=sentiment_of(pl.col("score")),
        aspects=pl.concat_str(aspects, separator=";", ignore_nulls=True).replace("", None),
        contexts=pl.concat_list("contexts", pl.col("contexts_against").list.eval("not " + pl.element()))
        .list.join(";")
        .replace("", None),
    )


def side_of(scores: NDArray[Any]) -> NDArray[np.intp]:
    """Each score's place in `SENTIMENTS`."""
    return 1 + (scores > NEUTRAL_BAND).astype(np.intp) - (scores < -NEUTRAL_BAND)
