import csv
import io
import json
import shutil

import polars as pl
import pytest

from recommender.papers.names import PAPERS, RATING_PAPERS
from tests.facts import load, snapshot
from tests.town import load_town
from venuerank.guide import Guide
from venuerank.workspace import Workspace


@pytest.fixture
def pairs(tmp_path):
    def write(*rows):
        lines = (f"{number},{user},{venue}" for number, (user, venue) in enumerate(rows))
        (tmp_path / "pairs.csv").write_text("\n".join(["query_id,user_id,venue_id", *lines]))
        return tmp_path / "pairs.csv"

    return write


@pytest.fixture(scope="module")
def shared_town(published_town, tmp_path_factory):
    """One copy for the module, so that each paper is fitted once."""
    return shutil.copytree(published_town, tmp_path_factory.mktemp("papers") / "home")


@pytest.fixture
def town(shared_town, home, monkeypatch):
    monkeypatch.setenv("VENUERANK_HOME", str(shared_town))
    return Workspace.open()


def ratings(outcome):
    return [float(row["rating"]) for row in csv.DictReader(io.StringIO(outcome.out))]


@pytest.mark.parametrize("model", ["stars", *RATING_PAPERS])
def test_the_best_rated_venue_is_predicted_above_the_worst(model, town, venuerank, pairs):
    reviews = snapshot(town).reviews.filter(flagged=False)
    worst, *_, best = reviews.group_by("venue_id").agg(pl.mean("rating")).sort("rating")["venue_id"]
    asked = pairs(("nobody", worst), ("", best), ("diner-001", "nowhere"), ("diner-001", best))
    outcome = venuerank("predict", asked, "--model", model)
    low, high, *others = ratings(outcome)
    assert 1 <= low < high <= 5
    assert all(1 <= rating <= 5 for rating in others)
    assert "2 of 4 pairs name an unknown user" in outcome.err


@pytest.mark.parametrize("model", PAPERS)
def test_a_papers_model_ranks_after_a_default_run_and_is_fitted_once(model, town, venuerank):
    first, again = (venuerank("recommend", "--user", "diner-001", "--model", model, "--json") for _ in "12")
    assert first.out == again.out
    assert "Fitting" not in again.err
    scores = [venue["score"] for venue in json.loads(first.out)["venues"]]
    assert len(set(scores)) == 10
    assert Guide().recommend(model=model).venues


@pytest.mark.parametrize("model", ["drnn-bes", "spark-hybrid"])
def test_a_papers_model_can_be_published(model, workspace, venuerank):
    load_town(workspace, diners=30)
    (workspace.home / "venuerank.toml").write_text(f'model = "{model}"')
    venuerank("run")
    assert Guide().served().release.model == model
    assert "Fitting" not in venuerank("recommend", "--user", "diner-001").err


def test_a_ranking_model_predicts_no_ratings(town, venuerank, pairs):
    assert "choose from stars" in venuerank("predict", pairs(), "--model", "lstm", fails=True).err


def test_an_empty_file_gives_only_the_header(town, venuerank, pairs):
    assert venuerank("predict", pairs()).out == "query_id,rating\n"


def test_with_check_ins_alone_every_model_ranks_and_none_invents_a_rating(workspace, venuerank, pairs):
    assert "Nothing is published" in venuerank("predict", pairs(("a", "x")), fails=True).err
    load(workspace, checkins=[{"user_id": user, "venue_id": venue} for user, venue in ("ax", "bx", "by")])
    venuerank("run")
    for model in PAPERS:
        assert [venue.venue_id for venue in Guide().recommend("a", model=model).venues] == ["y"]
    for model in ("stars", *RATING_PAPERS):
        assert "no ratings" in venuerank("predict", pairs(("a", "x")), "--model", model, fails=True).err
