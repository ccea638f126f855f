import numpy as np
import polars as pl
import pytest

from recommender.blending.forest import Forest
from recommender.evaluation.metrics import rmse
from recommender.papers.arabic_svd import GRIDS, adjusted, grid_search
from recommender.papers.bilstm_cf import blended
from recommender.papers.collaborative import ItemBased, Svd, UserBased
from recommender.papers.drnn_bes import cluster_sentiments
from recommender.papers.opinion_ensemble import by_trees, learn_trees, opinion_stars
from recommender.papers.spark_hybrid import SHORTLIST, SparkHybrid, reranked, weighted_sentiments
from recommender.query import Query
from recommender.ratings.similar import cosine
from recommender.ratings.table import Ratings
from recommender.situation import resolve
from recommender.text.themes import Themes
from tests.ratings import history_of, tastes


@pytest.fixture(scope="module")
def ratings():
    return Ratings.of(history_of(tastes()))


@pytest.mark.parametrize("kind", GRIDS)
def test_each_kind_of_filter_beats_the_mean_and_answers_for_strangers(kind, ratings):
    known, held = ratings.folds()[0]
    chosen = grid_search(known, GRIDS[kind])
    assert rmse(chosen.fit_predict(known, held), held.stars) < 0.95 * held.stars.std()
    strangers = held[np.arange(3)]
    strangers.users[:2], strangers.venues[1:] = -1, -1
    assert np.abs(chosen.fit_predict(known, strangers) - known.mean).max() < 1.5


def test_the_grid_search_passes_over_a_bad_setting(ratings):
    assert grid_search(ratings, [Svd(8, 1000), Svd(8, 8)]) == Svd(8, 8)


def test_the_neighbour_formulas_by_hand():
    known = Ratings.of(history_of([("a", "x", 4), ("a", "y", 2), ("b", "x", 5), ("b", "z", 1)]))
    asked = known[np.array([0])]
    asked.venues[:] = 2  # a's rating of z
    assert UserBased(cosine, 5).fit_predict(known, asked) == pytest.approx([3 + (1 - 3)])
    assert ItemBased(cosine, 5).fit_predict(known, asked) == pytest.approx([4])


def test_adjusted_ratings_match_the_papers_examples():
    rows = [("a", "x", 4, -0.9), ("b", "x", 5, 0.0), ("c", "x", 2, None)]
    assert adjusted(Ratings.of(history_of(rows))).stars.tolist() == [3.125, 4.375, 2]


def test_alpha_weighs_the_rating_against_the_sentiment():
    assert blended(np.array([5, 4]), np.array([1, np.nan]), 0.7) == pytest.approx([3.8, 4])


def test_thresholds_make_each_grade_as_common_as_in_the_stars():
    stars = [1] * 10 + [3] * 20 + [5] * 70
    known = Ratings.of(history_of([(f"u{n}", "x", star, n / 100) for n, star in enumerate(stars)]))
    assert opinion_stars(known.sentiments, known).tolist() == known.stars.tolist()


def test_the_trees_predict_stars_and_not_only_their_order():
    members = np.random.default_rng(0).uniform(1, 5, (600, 4)).astype(np.float32)
    assert rmse(by_trees(Forest(learn_trees(members, members[:, 1].copy())), members), members[:, 1]) < 0.15


def test_a_rare_opinion_word_outweighs_a_common_one():
    scores = weighted_sentiments(pl.Series(["good soup", "good rice", "good but filthy", "菜很好吃", None]))
    assert np.sign(scores).tolist() == [1, 1, -1, 1, 0]


def test_sentiment_reorders_only_the_shortlist():
    hybrid, sentiment = np.linspace(1, 0, 80), np.zeros(80)
    sentiment[[0, 5, 70]] = -1, 1, 1
    order = np.argsort(-reranked(hybrid, sentiment))
    assert order[[0, SHORTLIST - 1, 70]].tolist() == [5, 0, 70]


def test_the_hybrid_follows_neighbours_and_content():
    rows = [("me", "x", 5), ("twin", "x", 5), ("twin", "shared", 5), ("other", "far", 5)]
    history = history_of(rows, x={"tags": ["thai"]}, alike={"tags": ["thai"]})
    parts = SparkHybrid(history, {"sentiment": np.zeros(5)}).parts(resolve(Query("me"), history))
    found = {name: [history.venue_ids[venue] for venue in part.nonzero()[0]] for name, part in parts.items()}
    assert found == {"collaborative": ["shared"], "content": ["alike"], "sentiment": []}


def test_a_reviews_cluster_sentiment_is_the_mean_side_of_its_clusters():
    themes = Themes(["long wait", "soup", "tacos"], np.array([0, 1, 2]), *[np.zeros(0)] * 3)
    found = cluster_sentiments(pl.Series([[0], [1, 2], [], None], dtype=pl.List(pl.UInt32)), themes)
    np.testing.assert_array_equal(found, [-1, 0.5, np.nan, np.nan])
