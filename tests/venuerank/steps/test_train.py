from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from recommender.gate import RefusedError
from recommender.models.factors import Factors
from recommender.models.place import Place
from recommender.options import TrainingOptions
from tests.facts import load
from tests.regulars import rows
from venuedata.errors import UserError
from venuerank import Guide, pipeline, releases
from venuerank.steps import train as step
from venuerank.steps.publish import publish
from venuerank.store.releases import current_release
from venuerank.store.tuned import read_tuned
from venuerank.workspace import Workspace

DAY = date(2025, 1, 25)


def fill(workspace, users=40):
    facts = rows(users=users)
    checkins = [
        row | {"time": datetime.fromtimestamp(row["time"], UTC).isoformat()} for row in facts["checkins"]
    ]
    load(workspace, venues=facts["venues"], checkins=checkins)
    return workspace


def configured(workspace, **settings):
    return replace(workspace, settings=workspace.settings.model_copy(update=settings))


def release(workspace, day=DAY):
    step.train(workspace, day)
    publish(workspace, day)
    with workspace.store.reading() as connection:
        return current_release(connection)


@pytest.fixture
def contrary(monkeypatch):
    """Makes the place scorer send everyone to the wrong district."""
    score = Place.score
    monkeypatch.setattr(Place, "score", lambda *arguments: -score(*arguments))


@pytest.fixture
def diverging(monkeypatch):
    learn = Factors.learn
    return lambda: monkeypatch.setattr(
        Factors, "learn", lambda *given: {name: array * np.nan for name, array in learn(*given).items()}
    )


def test_a_model_worse_than_popularity_leaves_the_previous_release(workspace, contrary):
    first = release(fill(workspace))
    with pytest.raises(RefusedError, match=r"place is worse than popularity.*Release 1 stays"):
        release(configured(workspace, model="place"))
    with workspace.store.reading() as connection:
        assert current_release(connection) == first


def test_with_no_earlier_release_popularity_stands_in_for_a_refused_model(workspace, contrary):
    published = release(configured(fill(workspace), model="place"))
    assert published.model == "popularity" and "worse than popularity" in published.summary["refused"]


def test_a_model_with_nans_is_never_published(workspace, diverging):
    diverging()
    assert release(fill(workspace)).model == "popularity"
    assert len(Guide(workspace).recommend("u1").venues) == 10
    with pytest.raises(RefusedError, match=r"NaN\) in factors"):
        release(workspace)


def test_with_too_little_data_to_judge_the_gate_passes(workspace, contrary):
    published = release(configured(fill(workspace, users=20), model="place"))
    assert published.model == "place" and published.summary["validation"]["high"] < 0


def test_an_unknown_model_is_refused_before_any_work(workspace):
    with pytest.raises(UserError, match='no model named "best"'):
        step.train(configured(workspace, model="best"), DAY)


def test_a_run_starts_from_the_previous_release_until_that_is_old_or_the_settings_change(workspace):
    fill(workspace, users=12)
    assert [release(workspace, DAY + timedelta(days)).started_from for days in (0, 0, 6, 7)] == [
        None,
        1,
        2,
        None,
    ]
    assert (
        release(configured(workspace, training=TrainingOptions(epochs=3)), DAY + timedelta(7)).started_from
        is None
    )
    assert "started_from" not in step.train(workspace, DAY - timedelta(1))


def test_the_first_run_with_enough_data_searches_and_later_runs_reuse_the_result(workspace, monkeypatch):
    tried = []

    def objective(values):
        tried.append(values)
        return 100 * values["dropout"]

    monkeypatch.setattr(step, "FEWEST_EVENTS_TO_TUNE", 100)
    monkeypatch.setattr(step, "lstm_objective", lambda *_: objective)
    release(fill(workspace, users=12))
    release(workspace)
    with workspace.store.reading() as connection:
        assert read_tuned(connection) == min(tried, key=lambda values: values["dropout"])
    assert len(tried) == step.SHORT_SEARCH_BUDGET


def test_events_after_a_day_change_nothing_in_its_release(tmp_path):
    def files(name, **later):
        workspace = configured(Workspace.open(tmp_path / name), training=TrainingOptions(epochs=1))
        fill(workspace, users=70)
        said = {
            "user_id": "u1",
            "venue_id": "Cafe-1-0",
            "time": "2025-01-20",
            "rating": 5,
            "text": "Great coffee.",
        }
        load(workspace, reviews=[said])
        load(workspace, **later)
        published = pipeline.run(workspace, DAY)
        assert published.summary["lstm"]
        folder = releases.release_folder(workspace, published.number)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    after = {"time": "2025-01-26T00:00:00+00:00", "venue_id": "Cafe-1-0"}
    reviews = [after | {"user_id": f"new{n}", "rating": 1, "text": f"Awful coffee {n}"} for n in range(30)]
    checkins = [after | {"user_id": "u1", "venue_id": "opened later"}]
    assert files("changed", reviews=reviews, checkins=checkins) == files("plain")
