"""The scorers by name."""

from recommender.models.popularity import Popularity
from recommender.models.scorer import Scorer
from venuedata.errors import UserError

BLEND = "blend"

# Fitted in every run, and blended.
STANDARD: dict[str, type[Scorer]] = {scorer.name: scorer for scorer in (Popularity,)}


def model_names() -> tuple[str, ...]:
    return BLEND, *STANDARD


def check_name(name: str) -> None:
    if name not in model_names():
        raise UserError(f'There is no model named "{name}"; choose from {", ".join(model_names())}.')


def scorer_class(name: str) -> type[Scorer]:
    check_name(name)
    return STANDARD[name]
