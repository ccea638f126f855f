"""A release in memory, as the operator's latest decisions leave it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from recommender.model import Model
from recommender.query import Query, Visit
from recommender.ranking import filters
from recommender.ranking.catalog import Catalog, folded
from recommender.ranking.options import PublishOptions
from recommender.ranking.ranker import OVERALL
from recommender.visits import Mask
from venuerank.papers import attach_paper
from venuerank.results import NotFound
from venuerank.serving.contents import Contents, Loaded
from venuerank.store.releases import Release

REMOVED = "removed by the operator"


@dataclass(frozen=True, eq=False)
class Served:
    contents: Contents
    options: PublishOptions
    aliases: dict[str, str]
    stored: set[str]  # the ids of the venues that are still in the store

    @property
    def release(self) -> Release:
        return self.contents.release

    @property
    def catalog(self) -> Catalog:
        return self.contents.catalog

    @cached_property
    def unpublished(self) -> filters.LeftOut:
        hidden = tuple(
            self.catalog.ids[n] for id_ in self.options.hidden if (n := self.number(id_)) is not None
        )
        return {
            REMOVED: np.array([id_ not in self.stored for id_ in self.catalog.ids], bool),
            "merged into another venue": np.array(
                [self.aliases.get(id_) in self.catalog.numbers for id_ in self.catalog.ids], bool
            ),
            **filters.unpublished(self.catalog, self.options.model_copy(update={"hidden": hidden})),
        }

    @cached_property
    def published(self) -> Mask:
        return filters.remaining(self.unpublished)

    @cached_property
    def concealed(self) -> Mask:
        """The venues that only `explain` may name. One that has merely closed keeps its page."""
        return ~filters.remaining(
            {why: out for why, out in self.unpublished.items() if why != filters.CLOSED}
        )

    @cached_property
    def listed(self) -> pl.DataFrame:
        """The shared lists: `list`, `venue`, `score` and `rank`."""
        lists = self.contents.lists
        kept = lists.filter(self.published[lists["venue"].to_numpy()])
        return kept.with_columns(rank=pl.int_range(1, pl.len() + 1).over("list"))

    @cached_property
    def lists(self) -> dict[str, pl.DataFrame]:
        """By folded name."""
        return {folded(part["list"][0]): part for part in self.listed.partition_by("list") if part.height}

    def number(self, venue_id: str) -> int | None:
        numbers = self.catalog.numbers
        return numbers.get(self.aliases.get(venue_id, venue_id), numbers.get(venue_id))

    def find(self, venue_id: str) -> int:
        if (venue := self.number(venue_id)) is None:
            raise NotFound(f'The release of {self.release.day} has no venue "{venue_id}".')
        return venue

    def ids_of(self, venue: int) -> list[str]:
        """Its id, then its aliases."""
        own = self.catalog.ids[venue]
        return [own, *sorted(alias for alias, survivor in self.aliases.items() if survivor == own)]

    def left_out(self, venue: int) -> str | None:
        """Why it is not in the overall list."""
        reason = filters.reason_for(self.unpublished, venue)
        return reason or (None if self.rank_of(venue) else "left out by the settings when it was published")

    def rank_of(self, venue: int) -> int | None:
        """In the overall list."""
        overall = self.lists.get(OVERALL)
        place = None if overall is None else overall["venue"].index_of(venue)
        return None if place is None else place + 1

    def model(self, name: str | None = None) -> Model:
        return self._trained(name).model

    def loaded_for(self, query: Query, name: str | None) -> Loaded:
        if query.user_id or query.recent or query.text or name:
            return self._trained(name)
        return self.contents.trained() or self.contents.standing

    def _trained(self, name: str | None) -> Loaded:
        """Able to score as `name`: a paper's model is fitted on first use."""
        if (loaded := self.contents.trained()) is None:
            raise NotFound(
                f"The model of {self.release.day} is no longer kept (see keep_models), so that day has only "
                "its published lists: leave out user, recent, query and model."
            )
        attach_paper(self.contents.workspace, self.release, loaded.model, name)
        return loaded

    def with_visits(self, query: Query, stored: list[Visit]) -> Query:
        """The query with the stored visits before its own, all under the ids that the release knows."""
        numbered = ((visit, self.number(visit.venue_id)) for visit in (*stored, *query.recent))
        known = (replace(visit, venue_id=self.catalog.ids[n]) for visit, n in numbered if n is not None)
        return replace(query, recent=tuple(known))
