"""A trained model: the one path by which venues are scored, in a batch or live."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from recommender.blending.blend import Blend, Errand, opinions
from recommender.history import History
from recommender.models.popularity import Popularity
from recommender.models.registry import BLEND, STANDARD, check_name, scorer_class
from recommender.models.scorer import Scorer
from recommender.query import Query
from recommender.saving import Arrays, read_arrays, read_manifest, write_arrays, write_manifest
from recommender.situation import Situation, resolve
from recommender.text.model import TextModel
from recommender.text.profiles import VenueProfiles
from recommender.visits import Floats, Numbers
from venuedata.errors import UserError

TIE_BREAK = 1e-6  # popularity's weight beside a single scorer


@dataclass(frozen=True)
class Part:
    """One scorer's share in the scores of some venues."""

    worth: Floats  # what it adds to each score; 0 is what it gives a typical venue
    scorer: Scorer
    situation: Situation
    venues: Numbers

    @cached_property
    def led_by(self) -> Numbers | None:
        """For each venue, the one in the user's history that did most for it, or -1."""
        return self.scorer.led_by(self.situation, self.venues)


@dataclass
class Model:
    name: str  # what ranks when no other model is asked for
    history: History
    profiles: VenueProfiles
    scorers: dict[str, Scorer]
    blends: dict[Errand, Blend] = field(default_factory=dict)
    rehearsed: Arrays = field(default_factory=dict)  # the LSTM before the cut, for the next validation
    summary: dict[str, Any] = field(default_factory=dict)

    def situation(self, query: Query) -> Situation:
        return resolve(query, self.history)

    def score(self, situation: Situation, candidates: Numbers, name: str | None = None) -> Floats:
        """A finite score for every candidate, roughly in log odds. What the user disliked comes last."""
        name = name or self.name
        if name == BLEND:
            scores = self._blend(situation).score(situation, candidates)
        else:
            scores = self._alone(self._scorer(name), situation, candidates)
        if len(situation.disliked) and len(candidates):
            scores[np.isin(candidates, situation.disliked)] -= np.ptp(scores) + 1
        return scores

    def parts(self, situation: Situation, venues: Numbers, name: str | None = None) -> dict[str, Part]:
        """By scorer. Those that have nothing to say about these venues are left out."""
        name = name or self.name
        if name == BLEND:
            blend = self._blend(situation)
            scorers, worths = blend.scorers, blend.parts(situation, venues)
        else:
            scorers = [self._scorer(name)]
            worths = opinions(scorers, situation)[:, venues]
        return {
            scorer.name: Part(worth, scorer, situation, venues)
            for scorer, worth in zip(scorers, worths, strict=True)
            if worth.any()
        }

    def similarity(self, venue: int) -> Floats:
        """How like this one each venue is, by what it is and who goes there; 0 where nothing links them."""
        found = [scorer.similarity(venue) for scorer in self.scorers.values()]
        return np.sum(
            [np.zeros(self.history.venue_count), *(part for part in found if part is not None)], axis=0
        )

    def _alone(self, scorer: Scorer, situation: Situation, candidates: Numbers) -> Floats:
        """Popularity breaks the scorer's ties, and orders below the rest those that it has no opinion on."""
        scores = np.array(scorer.score(situation, candidates), np.float64)
        popularity = self.scorers[Popularity.name].score(situation, candidates).astype(np.float64)
        silent = np.isnan(scores)
        if silent.all() or scorer.name == Popularity.name:
            return popularity
        below = np.nanmin(scores) - 1 + popularity - popularity.max()
        return np.where(silent, below, scores + TIE_BREAK * popularity)

    def _blend(self, situation: Situation) -> Blend:
        if not self.blends:
            raise UserError(f'This release does not hold the model "{BLEND}".')
        return self.blends[Errand.of(situation)]

    def _scorer(self, name: str) -> Scorer:
        if name not in self.scorers:
            check_name(name)
            raise UserError(f'This release does not hold the model "{name}".')
        return self.scorers[name]

    def save(self, folder: Path) -> None:
        for part in ("scorers", "blends", "text"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        self.history.save(folder / "history")
        self.profiles.model.save(folder / "text")
        self.profiles.save(folder / "text")
        for name, scorer in self.scorers.items():
            write_arrays(folder / "scorers" / name, scorer.arrays)
        for errand, blend in self.blends.items():
            write_arrays(folder / "blends" / errand, blend.arrays)
        write_arrays(folder / "rehearsed", self.rehearsed)
        contents = {"scorers": list(self.scorers), "blends": list(self.blends)}
        write_manifest(folder, {"name": self.name, **contents, "summary": self.summary})

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        history = History.load(folder / "history")
        profiles = VenueProfiles.load(folder / "text", TextModel.load(folder / "text"))
        scorers = {
            name: scorer_class(name)(history, read_arrays(folder / "scorers" / name))
            for name in manifest["scorers"]
        }
        blends = {
            errand: Blend(errand, blended(scorers), read_arrays(folder / "blends" / errand))
            for errand in map(Errand, manifest["blends"])
        }
        rehearsed = read_arrays(folder / "rehearsed")
        return cls(manifest["name"], history, profiles, scorers, blends, rehearsed, manifest["summary"])


def blended(scorers: dict[str, Scorer]) -> list[Scorer]:
    return [scorers[name] for name in STANDARD]


def forget_user(folder: Path, user_id: str) -> int:
    """Erases a user from a saved model, and returns how many visits went. It is safe to stop and rerun."""
    history = History.load(folder / "history")
    if user_id not in history.user_numbers:
        return 0
    without, draft = history.without_user(user_id), folder / "history-draft"
    without.save(draft)
    for file in sorted(draft.iterdir(), key=lambda file: file.stem == "users"):  # the id finds the visits
        file.replace(folder / "history" / file.name)
    draft.rmdir()
    return len(history.visits) - len(without.visits)
