import numpy as np
import pytest

from recommender.history import History
from recommender.models.registry import STANDARD
from recommender.query import Query, Visit
from recommender.saving import read_arrays, write_arrays
from recommender.situation import resolve
from tests.regulars import DISTRICTS, MONDAY, everything, history_of, trained
from venuedata.snapshot import Snapshot

FULL = Query("u1", MONDAY + 8 * 3600, DISTRICTS[1], recent=(Visit("Bar-1-2"),))
QUERIES = [
    FULL,
    Query(),
    Query("u2", revisits=True),
    Query("nobody", at=MONDAY),
    Query(recent=(Visit("blank"), Visit("unheard of"))),
    Query(recent=(Visit("Cafe-0-0", MONDAY, rating=1),), near=(-33.9, 151.2)),
]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=STANDARD)
def scorer(request):
    return trained().scorers[request.param]


def scores(scorer, query, candidates=None):
    history = scorer.history
    return scorer.score(resolve(query, history), everything(history) if candidates is None else candidates)


def test_a_full_query_gets_an_opinion(scorer):
    assert np.nanstd(scores(scorer, FULL)) > 0


def test_a_score_is_a_number_or_no_opinion_whatever_the_other_candidates(scorer):
    some = np.array([7, 0, 31])
    for query in QUERIES:
        found = scores(scorer, query)
        assert found.shape == (scorer.history.venue_count,) and not np.isinf(found).any()
        np.testing.assert_allclose(scores(scorer, query, some), found[some], rtol=1e-5)
        assert len(scores(scorer, query, some[:0])) == 0


def test_an_unknown_user_is_scored_as_no_user(scorer):
    np.testing.assert_array_equal(scores(scorer, Query("nobody")), scores(scorer, Query()))


def test_details_are_finite_and_sources_come_from_the_users_own_visits(scorer):
    venues = everything(scorer.history)
    for situation in (resolve(query, scorer.history) for query in QUERIES):
        if len(situation.liked):
            details = scorer.details(situation, venues)
            assert len(details) == len(scorer.detail_names)
            assert all(np.isfinite(np.broadcast_to(detail, len(venues))).all() for detail in details)
            alone = scorer.details(situation, venues[-1:])
            np.testing.assert_allclose(
                np.hstack([0, *alone]), [0, *(np.ravel(one)[-1] for one in details)], atol=1e-4
            )
        if (sources := scorer.led_by(situation, venues)) is not None:
            assert set(sources) <= {-1, *situation.liked.venue}


def test_it_scores_the_same_after_saving(scorer, tmp_path):
    write_arrays(tmp_path / "scorer", scorer.arrays)
    loaded = type(scorer)(scorer.history, read_arrays(tmp_path / "scorer"))
    np.testing.assert_allclose(scores(loaded, FULL), scores(scorer, FULL), rtol=1e-5)


def test_its_arrays_have_no_row_for_each_user(scorer):
    assert not any(len(scorer.history.user_ids) in array.shape for array in scorer.arrays.values())


@pytest.mark.parametrize(
    "history",
    [
        History.of(Snapshot()),
        history_of(venues=[{"venue_id": "blank"}]),
        history_of(checkins=[{"venue_id": "blank", "time": MONDAY}]),
        history_of(reviews=[{"user_id": "u1", "venue_id": "blank", "rating": 1}]),
        history_of(checkins=[{"user_id": "u1", "venue_id": name} for name in ("blank", "Bar-1-2", "blank")]),
    ],
    ids=["empty", "no events", "no users", "nothing liked", "undated"],
)
@pytest.mark.parametrize("name", STANDARD)
def test_it_fits_on_almost_nothing(name, history):
    scorer = STANDARD[name].fit(history)
    assert all(np.isfinite(array).all() for array in scorer.arrays.values())
    assert all(scores(scorer, query).shape == (history.venue_count,) for query in QUERIES)
