import json
import subprocess
import sys

import numpy as np
import pytest

from recommender.blending.blend import Errand
from recommender.model import Model, forget_user
from recommender.models.registry import BLEND, STANDARD
from recommender.options import TrainingOptions
from recommender.query import Query, Visit
from recommender.training import train
from tests.regulars import (
    DISTRICTS,
    MONDAY,
    by_id,
    everything,
    regulars,
    rows,
    snapshot_of,
    text_model,
    trained,
)
from venuedata.errors import UserError

QUERY = Query("u13", MONDAY + 8 * 3600, revisits=True)


def scores(model, query, name=None):
    return model.score(model.situation(query), everything(model.history), name)


@pytest.fixture
def saved(tmp_path):
    trained().save(tmp_path)
    return tmp_path


def test_the_blend_passes_the_gate_well_ahead_of_popularity():
    summary = trained().summary
    assert summary["refused"] is None and summary["lstm"]
    assert summary["validation"]["low"] > 0.2


def test_every_model_scores_every_candidate():
    for name in (BLEND, *STANDARD):
        for query in (QUERY, Query(), Query("u1", near=DISTRICTS[0]), Query(recent=(Visit("blank"),))):
            assert np.isfinite(scores(trained(), query, name)).all()


def test_an_unknown_model_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r'no model named "lstn".*lstm'):
        scores(trained(), QUERY, "lstn")


def test_a_bare_query_is_ranked_by_popularity():
    blend, popularity = (scores(trained(), Query(), name) for name in (BLEND, "popularity"))
    assert np.ptp(blend - popularity) < 1e-5


def test_the_shortlist_leads_the_rest_keep_their_order_and_parts_add_up():
    model = trained()
    blend, situation = model.blends[Errand.NEXT], model.situation(QUERY)
    assert blend.forest is not None
    found = model.score(situation, everything(model.history))
    order = np.argsort(-found)
    simple = blend.simple(situation)
    assert (np.diff(simple[order[50:]]) <= 1e-5).all() and simple[order[:50]].min() >= simple[order[50]]
    for asked in (situation, model.situation(QUERY)):
        parts = model.parts(asked, order[:10])
        np.testing.assert_allclose(sum(part.worth for part in parts.values()), found[order[:10]], atol=1e-4)
    assert parts["habits"].led_by[0] == order[0]


@pytest.mark.parametrize("name", [BLEND, "popularity", "place"])
def test_a_disliked_venue_comes_last_even_with_revisits(name):
    query = Query("u13", recent=(Visit("Cafe-1-2", rating=1),), revisits=True)
    found = by_id(trained().history, scores(trained(), query, name))
    assert min(found, key=found.get) == "Cafe-1-2"


def test_with_little_data_the_blend_is_simple_and_still_follows_the_given_place():
    facts = rows(users=12, visits=10)
    model = train(snapshot_of(facts["venues"], reviews=facts["checkins"]), text_model(), TrainingOptions())
    assert (model.summary["blend"], model.summary["lstm"], model.summary["refused"]) == (
        "simple",
        False,
        None,
    )
    found = by_id(model.history, scores(model, Query("u1", near=DISTRICTS[0])))
    assert max(found, key=found.get).split("-")[1] == "0"


def test_similar_venues_share_kind_and_visitors():
    likeness = by_id(trained().history, trained().similarity(trained().history.venue_numbers["Ramen-0-0"]))
    assert likeness["Ramen-0-1"] > likeness["Ramen-1-1"] > likeness["Bar-1-1"]


def test_a_loaded_model_scores_the_same(saved):
    np.testing.assert_allclose(scores(Model.load(saved), QUERY), scores(trained(), QUERY), atol=1e-4)


def test_ranking_imports_no_training_library(saved):
    program = f"""
import sys, pathlib, numpy
from recommender.model import Model
from recommender.query import Query
model = Model.load(pathlib.Path({str(saved)!r}))
model.score(model.situation(Query("u1", revisits=True)), numpy.arange(9))
print(sorted({{"tensorflow", "lightgbm", "sklearn", "gensim", "pandas"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_newer_format_is_refused_by_name(saved):
    manifest = saved / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="format 99, from a newer venuerank"):
        Model.load(saved)


def test_a_forgotten_user_is_a_stranger_and_others_keep_their_visits(saved):
    assert (forget_user(saved, "u13"), forget_user(saved, "u13")) == (30, 0)
    model = Model.load(saved)
    assert (
        "u13" not in model.history.user_ids
        and len(model.history.visits) == len(trained().history.visits) - 30
    )
    np.testing.assert_array_equal(scores(model, Query("u13")), scores(model, Query()))
    np.testing.assert_array_equal(
        model.situation(Query("u14")).visited, trained().situation(Query("u14")).visited
    )


def test_starting_from_itself_on_the_same_facts_gives_the_same_model():
    again = train(regulars(), text_model(), TrainingOptions(epochs=4), earlier=trained())
    assert again.summary == trained().summary
    np.testing.assert_array_equal(scores(again, QUERY), scores(trained(), QUERY))
