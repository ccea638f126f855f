"""The lists that are the same for everyone."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from recommender.model import Model
from recommender.models.popularity import SIGNALS
from recommender.ranking import filters, weighing
from recommender.ranking.catalog import Catalog
from recommender.ranking.options import PublishOptions
from recommender.ranking.ranker import OVERALL, POPULARITY
from recommender.visits import Floats, Numbers

TRENDING = "trending"
LISTS = {"list": pl.String, "venue": pl.Int64, "score": pl.Float64}
# The overall score, and the parts that add up to it.
STANDING = ("score", "visitors", "quality", "signals")


def with_standing(model: Model) -> pl.DataFrame:
    """The model's venues, with the figures that a release keeps after its model is gone."""
    arrays = model.scorers[POPULARITY].arrays
    trend = model.history.live_signal(TRENDING, days=SIGNALS[TRENDING][0])
    columns = {name: arrays[name] for name in STANDING} | {TRENDING: trend}
    return model.history.venues.with_columns(pl.Series(name, column) for name, column in columns.items())


def shared_lists(model: Model, catalog: Catalog, options: PublishOptions) -> pl.DataFrame:
    """Each list's venues, best first. A list with none is left out."""
    published = filters.remaining(filters.unpublished(catalog, options))
    lists = [pl.DataFrame(schema=LISTS)]
    for name, members, scores in _members(model, catalog):
        members = members[published[members]]
        length = len(catalog) if name == OVERALL else options.list_length
        best = members[weighing.best_first(scores[members], length)]
        lists.append(pl.DataFrame([[name] * len(best), best, scores[best]], LISTS, orient="col"))
    return pl.concat(lists)


def with_ranks(catalog: Catalog, lists: pl.DataFrame) -> pl.DataFrame:
    """The venues, each with its rank in the overall list, or null."""
    overall = lists.filter(list=OVERALL)["venue"]
    ranks = pl.Series("rank", [None] * len(catalog), pl.Int64).scatter(overall, np.arange(len(overall)) + 1)
    return catalog.venues.with_columns(ranks)


def _members(model: Model, catalog: Catalog) -> Iterator[tuple[str, Numbers, Floats]]:
    overall, trend = (catalog.venues[name].to_numpy().astype(float) for name in ("score", TRENDING))
    yield OVERALL, np.arange(len(catalog)), overall
    yield TRENDING, np.flatnonzero(trend), trend
    for _, category in sorted(catalog.categories.items()):
        yield f"category:{category.name}", category.members, overall
    for column, name in sorted(enumerate(model.profiles.context_names), key=lambda context: context[1]):
        suits = model.profiles.contexts[:, column]
        yield f"context:{name}", np.flatnonzero(suits > 0), overall + weighing.fit(suits, overall)
    for _, city in sorted(catalog.cities.items()):
        yield f"city:{city.name}", city.members, overall
