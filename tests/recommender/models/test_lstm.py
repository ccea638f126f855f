from dataclasses import replace

import numpy as np
import pytest

from recommender.history import History, km_between
from recommender.models.lstm import encoding
from recommender.models.lstm.batches import Batches
from recommender.models.lstm.encoding import MEMORY, WINDOW
from recommender.models.lstm.fitting import first_weights, folded, venue_traits
from recommender.models.lstm.network import network_for, tensors
from recommender.models.lstm.scorer import Lstm
from recommender.models.lstm.settings import hyperparameters
from recommender.models.scorer import Lesson
from recommender.options import TrainingOptions
from recommender.query import Query
from recommender.situation import resolve
from tests.regulars import MONDAY, by_id, everything, history_of, regulars, rows, trained
from venuedata.times import DAY, HOUR


def scores(lstm, query):
    return by_id(lstm.history, lstm.score(resolve(query, lstm.history), everything(lstm.history)))


@pytest.mark.parametrize(
    ("length", "hour", "placed"), [(1, None, False), (7, 8.5, True), (WINDOW + MEMORY, 130, True)]
)
def test_the_forward_pass_in_numpy_equals_keras(length, hour, placed):
    history, random, values = trained().history, np.random.default_rng(0), hyperparameters({})
    traits = venue_traits(history, Lesson())
    weights = {
        name: array + random.normal(0, 0.1, array.shape).astype(np.float32)
        for name, array in first_weights(history, traits.shape[1], values["units"]).items()
    }
    network = network_for(*traits.shape, values["units"])
    network.start(weights, traits, values)
    visits = replace(history.visits[:length], liked=np.arange(length) % 5 != 3)
    read, steps, venues = visits[None, :], min(length, WINDOW), everything(history)
    hours = np.full((1, steps), np.nan if hour is None else hour, np.float32)
    remote = encoding.remoteness(km_between(history.points, history.points[3])) * placed
    batch = {
        "venues": venues,
        "negatives": venues,
        "visits": read.venue,
        "visit_contexts": encoding.visit_contexts(read[:, -steps:], history.points),
        "query_contexts": encoding.query_contexts(hours, np.full((1, steps), placed)),
        "relations": encoding.relations(
            read, np.arange(length - steps, length), hours, remote[read.venue][:, None]
        ),
        "visible": np.broadcast_to(visits.liked, (1, steps, length)),
        "negative_remoteness": np.broadcast_to(remote, (1, steps, len(venues))),
        "negative_log_odds": np.zeros(len(venues)),
        **dict.fromkeys(("targets", "taught", "target_remoteness"), np.zeros((1, steps))),
    }
    _, afresh, returns = network.logits(tensors(batch))
    ours = Lstm(history, folded(weights, traits)).logits(visits, hour, history.points[3] if placed else None)
    np.testing.assert_allclose(ours[0], afresh[0, -1], atol=2e-4, rtol=1e-4)
    np.testing.assert_allclose(ours[1], returns[0, -1], atol=2e-4, rtol=1e-4)


def test_an_epoch_teaches_each_later_visit_once_and_shows_it_only_the_users_past():
    lengths = {"a": 1, "b": 2, "c": WINDOW + 1, "d": 3 * WINDOW + MEMORY}
    history = history_of(
        checkins=[
            {"user_id": user, "venue_id": f"{user}{n:03}", "time": MONDAY + n * HOUR}
            for user, length in lengths.items()
            for n in range(length)
        ]
    )
    taught = []
    for batch in Batches(history).epoch(np.ones(len(history.visits), bool), 50, np.random.default_rng(1)):
        names = np.array(history.venue_ids)[batch["venues"]]
        for row, step in zip(*batch["taught"].nonzero(), strict=True):
            target, seen = (
                names[batch["targets"][row, step]],
                names[batch["visits"][row][batch["visible"][row, step]]],
            )
            assert seen[-1] == f"{target[0]}{int(target[1:]) - 1:03}"
            assert all(name[0] == target[0] and name < target for name in seen)
            taught.append(target)
    assert sorted(taught) == [name for name in history.venue_ids if name[1:] != "000"]


def test_training_is_repeatable():
    lesson = Lesson(TrainingOptions(epochs=1))
    first, second = (Lstm.learn(History.of(regulars()), lesson) for _ in range(2))
    assert first and all(np.array_equal(first[name], second[name]) for name in first)


def test_a_venue_with_no_visits_is_scored_by_what_and_where_it_is():
    lstm = trained().scorers["lstm"]

    def chance(user, hour):
        return scores(lstm, Query(user, MONDAY + hour * HOUR))["Cafe-1-new"]

    assert chance("u1", 8) > chance("u1", 21)
    assert chance("u1", 8) > chance("u0", 8)


def test_it_carries_over_to_renumbered_venues_and_learns_only_what_is_new():
    earlier, query = trained().scorers["lstm"], Query("u4", MONDAY + 8 * HOUR)
    facts = rows()
    facts["venues"].append({"venue_id": "A first in the list", "categories": ["Food", "Bar"]})
    lesson = Lesson(earlier={"lstm": earlier})
    before, after = scores(earlier, query), scores(Lstm.fit(history_of(**facts), lesson), query)
    assert all(
        after[venue] == pytest.approx(before[venue], abs=0.05) for venue in before.keys() & after.keys()
    )

    craze = {"venue_id": "A first in the list", "time": MONDAY + 40 * DAY + 8 * HOUR}
    facts["checkins"] += [{"user_id": f"u{user}"} | craze for user in range(5, 120)]
    taught = scores(Lstm.fit(history_of(**facts), lesson), query)
    assert taught["A first in the list"] > after["A first in the list"] + 0.3
