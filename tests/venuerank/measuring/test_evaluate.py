import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from recommender.evaluation.trial import Trial
from recommender.holdout import cut_time
from recommender.models.registry import STANDARD
from recommender.options import TrainingOptions
from recommender.text.options import TextOptions
from tests.facts import load, snapshot
from tests.town import load_town, small_town, town_rows
from venuerank.guide import Guide


def test_the_tables_and_the_report_hold_every_scorer(town_home, venuerank):
    release = Guide().served().release
    outcome = venuerank("evaluate", "--questions", 30)
    report = (town_home / "reports/evaluation.html").read_text()
    for shown in (outcome.out, report):
        assert all(name in shown for name in ("blend", *STANDARD, "stars", "mean rating", "next?", "2025-06"))
        assert "diner-" not in shown
    assert report.count('src="data:image/svg+xml') == report.count("src=") == report.count("<table>") >= 3
    assert Guide().served().release == release


def test_undated_facts_are_cut_by_pairs_and_named_models_stand_beside_the_blend(
    workspace, venuerank, tmp_path
):
    town = town_rows(small_town(diners=30))
    load(workspace, reviews=[{**review, "time": None} for review in town["reviews"]])
    options = "--model", "arabic-svd", "--model", "drnn-bes", "--json", "--report", tmp_path / "r.html"
    found = json.loads(venuerank("evaluate", *options).out)
    assert found["cut_time"] is None
    assert {table["task"] for table in found["rankings"]} == {"new venues"}
    names = [{each["model"] for each in found[kind][0]["models"]} for kind in ("rankings", "ratings")]
    assert names == [
        {"arabic-svd", "drnn-bes", "blend", "popularity"},
        {"arabic-svd", "stars", "mean rating"},
    ]
    assert (tmp_path / "r.html").exists()


def test_the_held_out_reviews_teach_the_model_nothing(workspace):
    load_town(workspace, diners=30)
    facts = snapshot(workspace)
    later = pl.col("time") >= cut_time(facts, 0.2)
    spoiled = facts.reviews.with_columns(
        rating=pl.when(later).then(6 - pl.col("rating")).otherwise("rating"),
        text=pl.when(later).then(pl.lit("Dreadful zebra stew")).otherwise("text"),
    )
    models = [
        Trial.of(each, 0.2, TextOptions(), TrainingOptions(), {}).model
        for each in (facts, replace(facts, reviews=spoiled))
    ]
    np.testing.assert_equal(*([scorer.arrays for scorer in model.scorers.values()] for model in models))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "too little to evaluate"),
        (("--model", "oracle"), 'no model named "oracle"'),
        (("--report", "no/such/r.html"), "no folder no/such"),
        (("--day", "2999-01-01"), "in the future"),
    ],
)
def test_a_mistake_gets_one_line(venuerank, arguments, message):
    (line,) = venuerank("evaluate", *arguments, fails=True).err.splitlines()
    assert message in line
