"""A trained model: the one path by which venues are scored, in a batch or live."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from recommender.history import History
from recommender.models.registry import BLEND, check_name, scorer_class
from recommender.models.scorer import Scorer
from recommender.query import Query
from recommender.saving import read_arrays, read_manifest, write_arrays, write_manifest
from recommender.situation import Situation, resolve
from recommender.visits import Floats, Numbers
from venuedata.errors import UserError


@dataclass(frozen=True)
class Part:
    """One scorer's share in the scores of some venues."""

    worth: Floats  # what it adds to each score; 0 is what it gives a typical venue
    led_by: Numbers | None  # for each venue, the one in the user's history that did most for it, or -1


@dataclass
class Model:
    name: str  # what ranks when no other model is asked for
    history: History
    scorers: dict[str, Scorer]
    profiles: Any = None
    summary: dict[str, Any] = field(default_factory=dict)

    def situation(self, query: Query) -> Situation:
        return resolve(query, self.history)

    def score(self, situation: Situation, candidates: Numbers, name: str | None = None) -> Floats:
        """A finite score for every candidate. Those that a scorer has no opinion on follow by popularity."""
        name = name or self.name
        return self._scorer("popularity" if name == BLEND else name).score(situation, candidates)

    def parts(self, situation: Situation, venues: Numbers, name: str | None = None) -> dict[str, Part]:
        return {"popularity": Part(self.score(situation, venues, name), None)}

    def similarity(self, venue: int) -> Floats:
        likes = self.history.likes.sign()
        return (likes.T @ likes[:, [venue]]).toarray().ravel() / np.maximum(likes.sum(axis=0), 1)

    def _scorer(self, name: str) -> Scorer:
        check_name(name)
        if name not in self.scorers:
            raise UserError(f'This release does not hold the model "{name}".')
        return self.scorers[name]

    def save(self, folder: Path) -> None:
        (folder / "scorers").mkdir(parents=True, exist_ok=True)
        self.history.save(folder / "history")
        for name, scorer in self.scorers.items():
            write_arrays(folder / "scorers" / name, scorer.arrays)
        write_manifest(folder, {"name": self.name, "scorers": list(self.scorers), "summary": self.summary})

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        history = History.load(folder / "history")
        scorers = {
            name: scorer_class(name)(history, read_arrays(folder / "scorers" / name))
            for name in manifest["scorers"]
        }
        return cls(manifest["name"], history, scorers, summary=manifest["summary"])
