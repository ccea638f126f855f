"""Five-fold cross-validation on the Yelp reviews of seven towns, read by the lexicon alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge

from benchmarks.papers.setting import Split, error, imported, table
from recommender.blending.forest import Forest
from recommender.papers import opinion_ensemble as paper
from recommender.ratings.table import Ratings, shrunk_means
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.visits import Floats, Numbers

REPORTED = {
    "average": "1.026",
    "biased matrix factorisation": "1.009",
    "opinion": "1.250",
    "opinion with thresholds": "1.005",
    "linear ensemble": "",
    "ridge ensemble": "",
    "GBRT ensemble": "0.989",
}
THRESHOLDS = (1.2, 2.2, 3.2, 4.2)
AVERAGE, FACTORS, OPINION, VENUE_MEAN = range(len(paper.MEMBERS))


def tables(shared: Path) -> Iterator[str]:
    snapshot = imported(shared / "data/yelp-towns")
    snapshot = replace(
        snapshot, reviews=snapshot.reviews.drop_nulls("rating"), checkins=snapshot.checkins.clear()
    )
    splits = Split.folds(snapshot, TextModel.untrained(TextOptions()))
    opinions = paper.summed_opinions(splits[0].snapshot.reviews)
    errors = defaultdict(list)
    for split in splits:
        known, held = split.known.judged(opinions), split.held.judged(opinions)
        for members_of in (_with_own_opinion, paper.held_members):
            for name, guess in zip(REPORTED, _guesses(known, held, members_of), strict=True):
                errors[name, members_of].append(error(guess, held.stars))
    rows = [
        [name, reported, *(np.mean(errors[name, each]) for each in (_with_own_opinion, paper.held_members))]
        for name, reported in REPORTED.items()
    ]
    rows.append(["mean rating", "", "", np.mean([split.mean_error() for split in splits])])
    rows.append(["default (`stars`)", "", "", np.mean([split.default_error() for split in splits])])
    yield table("RMSE in stars", ["Model", "Paper", "Ours, its protocol", "Ours, fair"], rows)


def _with_own_opinion(known: Ratings, held: Ratings) -> Floats:
    """The paper's protocol: the opinion is mined from the very review whose stars are predicted."""
    members, own = paper.held_members(known, held), paper.opinion_stars(held.sentiments, known)
    members[:, OPINION] = np.where(np.isnan(own), members[:, OPINION], own)
    return members


def _guesses(known: Ratings, held: Ratings, members_of: Callable[[Ratings, Ratings], Floats]) -> list[Floats]:
    """In the order of `REPORTED`."""
    (lessons, stars), members = paper.out_of_fold(known, members_of), members_of(known, held)
    # The text lacks the paper's coefficients, so each is the mean ratio of stars to opinion in its cell.
    coefficients = 1 + shrunk_means(
        _cells(lessons), stars / lessons[:, OPINION] - 1, (len(THRESHOLDS) + 1) ** 2, 5
    )
    return [
        *members[:, [AVERAGE, FACTORS, OPINION]].T,
        members[:, OPINION] * coefficients[_cells(members)],
        *(regression.fit(lessons, stars).predict(members) for regression in (LinearRegression(), Ridge(100))),
        paper.by_trees(Forest(paper.learn_trees(lessons, stars)), members),
    ]


def _cells(members: Floats) -> Numbers:
    opinion, venue = (np.digitize(members[:, column], THRESHOLDS) for column in (OPINION, VENUE_MEAN))
    return opinion * (len(THRESHOLDS) + 1) + venue
