"""Reads a column of ratings onto the scale from 1 to 5."""

import polars as pl

from crawler.files import cells
from crawler.values.ratings import parse_rating
from venuedata.errors import UserError

STRAY_SHARE = 0.02  # of ratings may lie outside the scale as slips; more mean that the scale is another
STRAY_COUNT = 2  # and in a small file, this many may

_UNIT = r"\s*[^\W\d]+$"


class StarColumn:
    def __init__(self, where: str, scale: tuple[float, float] | None) -> None:
        self._where = where
        self._scale = scale or (1, 5)
        self._given = scale or (None, None)
        self._read = self._stray = 0

    def read(self, ratings: pl.Series) -> pl.Series:
        values = pl.select(cells.numbers(pl.lit(ratings).str.replace(_UNIT, ""))).to_series()
        self._check_scale(values)
        worst, best = self._scale
        stars = values if self._scale == (1, 5) else 1 + 4 * (values - worst) / (best - worst)
        worded = ratings.filter(values.is_null() & ~ratings.str.starts_with("#"))  # as in #DIV/0!
        spelled = {text: parse_rating(text, *self._given) for text in worded.unique()}
        stars = pl.select(pl.when(stars.is_between(1, 5)).then(stars)).to_series()
        return stars.fill_null(ratings.replace_strict(spelled, default=None, return_dtype=pl.Float64)).alias(
            ratings.name
        )

    def _check_scale(self, values: pl.Series) -> None:
        """Read on the wrong scale, the ratings that happen to fit it would all be wrong."""
        low, high = sorted(self._scale)
        values = values.drop_nulls()
        stray = values.filter(~values.is_between(low, high))
        if (values > low).any():  # beside real ratings, 0 is how many sites write "not rated"
            stray = stray.filter(stray != 0)
        self._read += values.len()
        self._stray += stray.len()
        if self._stray > max(STRAY_COUNT, STRAY_SHARE * self._read) or 2 * self._stray > self._read:
            raise UserError(
                f"{self._where}: its ratings run from {values.min():g} to {values.max():g}, not from {low:g} "  # type: ignore[str-bytes-safe]
                f"to {high:g}. Give the worst and the best possible rating with --scale=LOW,HIGH."
            )
