"""The scorers by name."""

from recommender.models.content import Content
from recommender.models.factors import Factors
from recommender.models.habits import Habits
from recommender.models.lstm.scorer import Lstm
from recommender.models.neighbours import ItemNeighbours, UserNeighbours
from recommender.models.place import Nearness, Place
from recommender.models.popularity import Popularity
from recommender.models.scorer import Scorer
from recommender.models.timing import Timing
from recommender.models.transitions import Transitions
from recommender.models.walk import Walk
from recommender.papers.names import PAPERS, paper_class
from recommender.ratings.stars import Stars
from venuedata.errors import UserError

BLEND = "blend"

_BLENDED: tuple[type[Scorer], ...] = (
    *(Popularity, Habits, UserNeighbours, ItemNeighbours, Factors, Walk, Content),
    *(Place, Nearness, Timing, Transitions, Lstm),
)
# Fitted in every run, and blended.
STANDARD = {scorer.name: scorer for scorer in _BLENDED}


def model_names() -> tuple[str, ...]:
    return BLEND, *STANDARD, Stars.name, *PAPERS


def check_name(name: str) -> None:
    if name not in model_names():
        raise UserError(f'There is no model named "{name}"; choose from {", ".join(model_names())}.')


def scorer_class(name: str) -> type[Scorer]:
    check_name(name)
    return paper_class(name) if name in PAPERS else STANDARD.get(name, Stars)
