"""What the reviews say of each venue, as features for ranking and as evidence for reasons."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from recommender.text.analysis import ANALYSIS, ASPECT_COLUMNS, ASPECTS, SENTIMENTS
from recommender.text.arrays import Positions
from recommender.text.counting import tally_contexts, tally_terms, tally_themes, witnesses
from recommender.text.matching import Match, match_query
from recommender.text.model import TextModel
from recommender.text.saving import load_arrays, save_arrays
from recommender.text.tally import Tally
from recommender.text.tokens import Floats
from recommender.text.vectors import unit_rows

PRIOR_REVIEWS = 3.0  # a venue's scores start from this many reviews at the mean of all venues' reviews
QUOTED_FILE = "quoted.parquet"
TALLIES = ("term_tally", "context_tally", "theme_tally")


@dataclass(frozen=True)
class Theme:
    label: str
    sentiment: str
    count: int  # of reviews
    review_id: str | None  # `TextModel.quote` cuts the topic's sentence out of this review's text
    topic: str


@dataclass(frozen=True)
class VenueProfiles:
    """Rows are those of the venues frame."""

    model: TextModel
    review_counts: Positions  # of the reviews with text that count
    sentiment: Floats
    aspects: Floats  # venues by `ASPECTS`
    aspect_counts: Positions
    term_tally: Tally
    context_tally: Tally
    theme_tally: Tally
    review_ids: pl.Series  # by the numbers that the tallies quote

    @classmethod
    def build(cls, model: TextModel, venues: pl.DataFrame, reviews: pl.DataFrame) -> Self:
        """From any analysed reviews. Flagged ones, and those of other venues, are left out."""
        counted = reviews.filter(~pl.col("flagged").fill_null(False), pl.col("score").is_not_null())
        counted = counted.select("review_id", "venue_id", *ANALYSIS).join(
            venues.select("venue_id").with_row_index("venue"), on="venue_id", maintain_order="left"
        )
        venue = counted["venue"].to_numpy()
        means, counts = zip(
            *(_shrunk(counted[name].to_numpy(), venue, len(venues)) for name in ("score", *ASPECT_COLUMNS)),
            strict=True,
        )
        said = witnesses(model, venues, counted)
        return cls(
            model,
            counts[0],
            means[0],
            np.column_stack(means[1:]),
            np.column_stack(counts[1:]),
            tally_terms(said, counts[0]),
            tally_contexts(said, counts[0], model.contexts.names),
            tally_themes(said, counts[0], model.themes.sides),
            counted["review_id"],
        )

    def __len__(self) -> int:
        return len(self.review_counts)

    @cached_property
    def tfidf(self) -> sparse.csr_array:
        """Venues by `term_tally.subjects`, in rows of unit length. A term's strength is its frequency."""
        tally = self.term_tally
        weights = tally.strength * tally.rarities(len(self))
        weights /= np.sqrt(np.bincount(tally.venue, weights**2))[tally.venue]
        shape = len(self), len(tally.subjects)
        return sparse.csc_array(
            (weights.astype(np.float32), tally.venue, tally.starts.astype(np.int32)), shape
        ).tocsr()

    @cached_property
    def vectors(self) -> Floats:
        """The TF-IDF-weighted mean of each venue's word vectors, of unit length; zeros without any."""
        rows = self.model.vectors.rows(self.term_tally.subjects)
        return unit_rows(
            self.tfidf[:, np.flatnonzero(rows >= 0)] @ self.model.vectors.vectors[rows[rows >= 0]]
        )

    @property
    def context_names(self) -> list[str]:
        return self.model.contexts.names

    @cached_property
    def contexts(self) -> Floats:
        """Venues by `context_names`, from -1 (unfit) through 0 (no evidence) to 1."""
        tally = self.context_tally
        scores = np.zeros((len(self), len(self.context_names)), np.float32)
        scores[tally.venue, tally.cell_subjects] = tally.strength
        return scores

    @cached_property
    def theme_features(self) -> Floats:
        """For each aspect and sentiment, the mentions of such themes per review, shrunk towards none."""
        themes, tally = self.model.themes, self.theme_tally
        group = (themes.aspects * len(SENTIMENTS) + themes.sides)[tally.cell_subjects]
        mentions = np.zeros((len(self), len(ASPECTS) * len(SENTIMENTS)))
        np.add.at(mentions, (tally.venue, group), tally.count)
        return np.tanh(mentions / (self.review_counts[:, None] + PRIOR_REVIEWS)).astype(np.float32)

    def themes(self, row: int, sentiment: str | None = None, least: int = 1) -> Iterator[Theme]:
        """Those of `least` reviews or more, the most telling first: often said here, and seldom elsewhere."""
        themes, tally = self.model.themes, self.theme_tally
        order, starts = self._themes_by_venue
        cells = order[starts[row] : starts[row + 1]]
        cells = cells[tally.count[cells] >= least]
        if sentiment:
            cells = cells[themes.sides[tally.cell_subjects[cells]] == SENTIMENTS.index(sentiment)]
        for cell in cells:
            theme, review_id = tally.cell_subjects[cell], self.review_ids[int(tally.quoted[cell])]
            side = SENTIMENTS[themes.sides[theme]]
            yield Theme(themes.labels[theme], side, int(tally.count[cell]), review_id, f"theme:{theme}")

    @cached_property
    def _themes_by_venue(self) -> tuple[Positions, Positions]:
        tally = self.theme_tally
        order = np.lexsort((-tally.count * tally.rarities(len(self)), tally.venue))
        return order, np.searchsorted(tally.venue[order], np.arange(len(self) + 1))

    def match(self, query: str) -> Match:
        return match_query(query, self.model, self.term_tally, self.context_tally, self.review_ids, len(self))

    def save(self, folder: Path) -> None:
        """Without the text model, which has a `save` of its own."""
        save_arrays(
            folder / "profiles.safetensors",
            {"venues": self, **{name: getattr(self, name) for name in TALLIES}},
        )
        self.review_ids.to_frame().write_parquet(folder / QUOTED_FILE)

    @classmethod
    def load(cls, folder: Path, model: TextModel) -> Self:
        parts = load_arrays(folder / "profiles.safetensors")
        tallies: dict[str, Any] = {name: Tally(**parts[name]) for name in TALLIES}
        review_ids = pl.read_parquet(folder / QUOTED_FILE, glob=False).to_series()
        return cls(model, **parts["venues"], **tallies, review_ids=review_ids)


def forget_reviews(folder: Path, review_ids: Collection[str] | pl.Series) -> int:
    """Stops the profiles saved in a folder from naming these reviews, and returns how many they named."""
    quoted = pl.read_parquet(folder / QUOTED_FILE, glob=False)
    named = pl.col("review_id").is_in(pl.Series(values=list(review_ids), dtype=pl.String).implode())
    count = len(quoted.filter(named))
    if count:
        draft = folder / f"{QUOTED_FILE}.draft"
        quoted.select(pl.when(~named).then("review_id")).write_parquet(draft)
        draft.replace(folder / QUOTED_FILE)
    return count


def _shrunk(scores: Floats, venue: NDArray[np.uint32], venues: int) -> tuple[Floats, Positions]:
    """Each venue's mean and count of the scores that are not NaN."""
    given = ~np.isnan(scores)
    counts = np.bincount(venue[given], minlength=venues)
    totals = np.bincount(venue[given], scores[given], venues)
    usual = totals.sum() / (counts.sum() + PRIOR_REVIEWS)
    return ((totals + PRIOR_REVIEWS * usual) / (counts + PRIOR_REVIEWS)).astype(np.float32), counts
