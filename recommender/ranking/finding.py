"""Finds venues by name, and venues like a given one."""

from functools import cached_property

import numpy as np
import polars as pl

from recommender.model import Model
from recommender.ranking.catalog import Catalog
from recommender.ranking.towns import away_from
from recommender.ranking.weighing import best_first
from recommender.visits import Mask

MISSPELT_LIKENESS = 80  # of 100
_NOT_SPELLING = r"[\p{Mn}'’]"


class Finder:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def search(self, text: str, by_id: int | None, among: Mask, k: int) -> list[int]:
        """An id, then the name, then the words in the name, in other fields, and last a misspelt name."""
        from rapidfuzz import fuzz, process  # `recommend` does not wait for it

        wanted = _plain(pl.Series([text]))[0]
        closeness = np.zeros(len(self.catalog))
        if wanted:
            names, fields = self._fields["name"], self._fields["all"]
            likeness = process.cdist(
                [wanted], self._names, scorer=fuzz.WRatio, score_cutoff=MISSPELT_LIKENESS
            )
            tests = [
                likeness[0] > 0,
                _holds(fields, wanted),
                _holds(names, wanted),
                (names == wanted).to_numpy(),
            ]
            closeness = np.select(tests[::-1], [4, 3, 2, likeness[0] / 100])
        if by_id is not None:
            closeness[by_id] = 5
        closeness *= among
        found = np.flatnonzero(closeness >= 2 if closeness.max(initial=0) >= 2 else closeness)
        standing = self.catalog.venues["score"].to_numpy()[found]
        return found[np.lexsort((-standing, -closeness[found]))][:k].tolist()

    @cached_property
    def _fields(self) -> dict[str, pl.Series]:
        venues = self.catalog.venues.with_columns(pl.col("categories", "tags").list.join(" "))
        joined = pl.concat_str(
            "name", "address", "city", "categories", "tags", separator=" ", ignore_nulls=True
        )
        return {"name": _plain(venues["name"]), "all": _plain(venues.select(joined).to_series())}

    @cached_property
    def _names(self) -> list[str]:
        return self._fields["name"].to_list()


def similar(model: Model, catalog: Catalog, venue: int, among: Mask, town_km: float, k: int) -> list[int]:
    """In the same town."""
    if (elsewhere := away_from(catalog, venue, town_km)) is not None:
        among = among & ~elsewhere
    likeness = model.similarity(venue)
    alike = np.flatnonzero(among & (likeness > 0) & ~catalog.mask([venue]))
    return alike[best_first(likeness[alike], k)].tolist()


def _plain(texts: pl.Series) -> pl.Series:
    """Without case, accents or punctuation."""
    bare = texts.fill_null("").str.normalize("NFKD").str.replace_all(_NOT_SPELLING, "").str.to_lowercase()
    return bare.str.replace_all(r"\W+", " ").str.strip_chars()


def _holds(texts: pl.Series, words: str) -> Mask:
    return np.logical_and.reduce([texts.str.contains(word, literal=True) for word in set(words.split())])
