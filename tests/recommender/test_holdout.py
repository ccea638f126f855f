import pytest

from recommender.blending.blend import Errand
from recommender.holdout import cut
from recommender.options import TrainingOptions
from recommender.rehearsal import Rehearsal
from tests.regulars import MONDAY, regulars, rows, snapshot_of, text_model


def pairs(snapshot):
    return set(snapshot.checkins.select("user_id", "venue_id").rows())


def test_dated_events_are_cut_at_one_moment():
    earlier, later = cut(regulars(), 0.2)
    assert earlier.checkins["time"].max() < later.checkins["time"].min()
    assert len(later.checkins) == pytest.approx(0.2 * len(regulars().checkins), abs=2)


@pytest.mark.parametrize("time", [None, MONDAY])
def test_events_with_no_order_are_cut_by_pairs_that_keep_their_side_as_data_grows(time):
    checkins = [row | {"time": time} for row in rows()["checkins"]]
    earlier, later = cut(snapshot_of(checkins=checkins), 0.2)
    assert not pairs(earlier) & pairs(later)
    assert len(pairs(later)) / len(pairs(earlier)) == pytest.approx(0.25, abs=0.05)
    assert pairs(cut(snapshot_of(checkins=checkins[500:]), 0.2)[1]) <= pairs(later)


def test_a_sites_rating_does_not_give_the_held_out_reviews_away():
    reviews = [
        {"user_id": "ann", "venue_id": "a", "time": n, "rating": stars}
        for n, stars in enumerate([2, 2, 2, 5])
    ]
    venues = [{"venue_id": "a", "site_rating": 2.75, "site_rating_count": 4}]
    earlier, _ = cut(snapshot_of(venues, reviews), 0.25)
    assert earlier.venues.select("site_rating", "site_rating_count").row(0) == (2, 3)


def test_examples_take_every_shape_and_never_hold_their_own_answer():
    examples = Rehearsal.of(regulars(), text_model(), TrainingOptions()).examples
    shapes = {(Errand.of(one.asked), one.asked.at is None) for one in examples}
    assert shapes == {(errand, timeless) for errand in Errand for timeless in (True, False)}
    for example in examples:
        assert example.wanted[0] in example.candidates(len(regulars().venues))
        assert not (example.asked.visits.time >= (example.asked.at or float("inf"))).any()
