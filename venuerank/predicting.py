"""The ratings that users would give, by a release's model."""

import logging
from collections.abc import Iterable

import numpy as np
import polars as pl

from recommender.models.registry import BLEND
from recommender.papers.names import RATING_PAPERS
from recommender.ratings.predictor import Predictor
from recommender.ratings.stars import Stars
from recommender.visits import NOBODY, Numbers
from venuedata.errors import UserError
from venuerank.serving.served import Served

PREDICTORS = (Stars.name, *RATING_PAPERS)

log = logging.getLogger(__name__)


def predict_ratings(served: Served, pairs: pl.DataFrame, name: str | None = None) -> pl.Series:
    """For each `user_id` and `venue_id`. By default the published model, if it predicts ratings."""
    if name is None or name == BLEND:
        name = served.release.model if name is None and served.release.model in PREDICTORS else Stars.name
    if name not in PREDICTORS:
        raise UserError(
            f'"{name}" is not a model that predicts ratings; choose from {", ".join(PREDICTORS)}.'
        )
    model = served.model(name)
    predictor = model.scorers[name]
    assert isinstance(predictor, Predictor)
    users = _numbers(map(model.history.user_numbers.get, pairs["user_id"]))
    venues = _numbers(map(served.number, pairs["venue_id"]))
    ratings = predictor.predict(users, venues)
    if np.isnan(ratings).any():
        raise UserError(
            f"The release of {served.release.day} has no ratings or review texts to predict from; "
            "import some, then `venuerank run`."
        )
    for kind, numbers in (("user", users), ("venue", venues)):
        if unknown := np.count_nonzero(numbers == NOBODY):
            log.info(
                "%s of %s pairs name an unknown %s, taken to be average.",
                f"{unknown:,}",
                f"{len(pairs):,}",
                kind,
            )
    if predictor.ratings.starless and len(predictor.ratings):
        log.info("No review has stars, so the ratings are worked out from the reviews' sentiment.")
    return pl.Series("rating", ratings, pl.Float64).round(3)


def _numbers(found: Iterable[int | None]) -> Numbers:
    return np.array([NOBODY if number is None else number for number in found], int)
