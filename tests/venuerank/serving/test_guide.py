import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import venuerank
from recommender.models.registry import STANDARD
from tests.facts import load, snapshot
from venuerank import releases
from venuerank.atomic import discard
from venuerank.guide import Guide
from venuerank.results import NotFound, NotPublished
from venuerank.store import schema
from venuerank.store.signals import verdicts

DINER = "diner-003"


@pytest.fixture(scope="module")
def town(published_town):
    return Guide(published_town)


@pytest.fixture
def guide(town_home):
    return Guide()


def ids(answer):
    return [venue.venue_id for venue in getattr(answer, "venues", answer)]


def change(guide, statement):
    with guide.workspace.store.writing() as connection:
        connection.execute(statement)


def test_importing_the_package_loads_nothing_heavy_until_a_guide_is_asked_for():
    code = "import sys, venuerank; assert 'polars' not in sys.modules; print(venuerank.Guide.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Guide\n"
    assert all(getattr(venuerank, name) for name in venuerank.__all__)


def test_an_empty_home_says_what_to_do(home):
    with pytest.raises(NotPublished, match="venuerank run"):
        Guide().recommend()


def test_an_unknown_user_gets_the_overall_list_labelled_as_such(town):
    answer = town.recommend("nobody")
    assert answer.list == "overall"
    assert [(v.venue_id, v.score) for v in answer.venues] == [
        (v.venue_id, pytest.approx(v.score, abs=1e-5)) for v in town.ranking(limit=10).venues
    ]


@pytest.mark.parametrize("model", ["blend", *STANDARD])
def test_every_model_is_filtered_weighed_and_explained(town, model):
    visited = set(snapshot(town.workspace).reviews.filter(user_id=DINER, flagged=False)["venue_id"])
    point = town.venue("v1")
    options = {"user": DINER, "at": "2025-06-30T13:00", "near": (point.lat, point.lon), "model": model}
    answer = town.recommend(**options)
    assert answer.list == ("overall" if model == "popularity" else "personal")
    assert visited and answer.venues and not visited & set(ids(answer))
    assert all(venue.open and venue.reasons for venue in answer.venues)
    last = answer.venues[-1]
    explained = town.explain(last.venue_id, **options)
    assert (explained.rank, explained.score) == (last.rank, last.score)
    assert sum(part.value for part in explained.parts) == pytest.approx(last.score, abs=0.005)
    assert ("distance" in [part.name for part in explained.parts]) == (model != "blend")


@pytest.mark.parametrize("user", [None, DINER])
def test_standing_by_a_venue_lifts_it(town, user):
    def rank(venue, **near):
        return ids(town.recommend(user, k=99, **near)).index(venue.venue_id)

    later = town.recommend(user, k=99).venues[4:]
    assert sum(rank(v, near=(v.lat, v.lon)) for v in later) < 0.8 * sum(map(rank, later))


def test_a_visitor_with_no_account_gets_a_personal_list(town):
    answer = town.recommend(recent=["v1", "no-such"], k=99)
    assert answer.list == "personal" and "v1" not in ids(answer)
    assert "no-such" in answer.notes[0]


def test_every_quotation_is_from_a_review_of_that_venue_that_counts(town):
    reviews = snapshot(town.workspace).reviews.filter(flagged=False)
    quoted = [
        (venue.venue_id, reason.partition(": “")[2].strip("…”"))
        for query in (None, "brunch")
        for venue in town.recommend(query=query, k=99).venues
        for reason in venue.reasons
        if ": “" in reason
    ]
    assert len(quoted) > 10
    for venue_id, sentence in quoted:
        assert reviews.filter(venue_id=venue_id)["text"].str.contains(sentence, literal=True).any()


def test_only_a_query_makes_a_guide_read_reviews_again(published_town, town, monkeypatch):
    expected = town.recommend(DINER, k=99)
    monkeypatch.delattr("recommender.text.model.TextModel.quotes")
    assert Guide(published_town).recommend(DINER, k=99) == expected
    assert any("“" in reason for venue in expected.venues for reason in venue.reasons)


@pytest.mark.parametrize("fate", ["removed", "flagged", "reworded"])
def test_a_review_stops_being_quoted_at_once(guide, fate):
    venue_id = ids(guide.recommend())[0]
    review_id = guide.venue(venue_id).themes[0].quotation.review_id
    this = schema.reviews.c.review_id == review_id
    statements = {
        "removed": schema.reviews.delete().where(this),
        "flagged": verdicts.insert().values(event_id=review_id, verdict="confirm", time=0),
        "reworded": schema.reviews.update().where(this).values(text="Never mind."),
    }
    change(guide, statements[fate])
    assert guide.venue(venue_id).themes[0].quotation is None


def test_events_stored_since_the_release_join_the_history_except_under_a_day(guide):
    first = guide.recommend(DINER)
    best = ids(first)[0]
    load(guide.workspace, "api", checkins=[{"user_id": user, "venue_id": best} for user in (DINER, "new")])
    assert best not in ids(guide.recommend(DINER))
    assert guide.recommend("new").list == "personal"
    assert guide.recommend(DINER, day=first.day) == first


@pytest.mark.parametrize("how", ["hidden", "removed"])
def test_a_venue_is_taken_out_of_every_answer_at_once(guide, how):
    best = guide.recommend().venues[0]
    if how == "hidden":
        (guide.workspace.home / "venuerank.toml").write_text(f'[publish]\nhidden = ["{best.venue_id}"]')
    else:
        change(guide, schema.venues.delete().where(schema.venues.c.venue_id == best.venue_id))
    second = guide.ranking().venues[0]
    answers = (
        guide.recommend(k=99),
        guide.ranking(),
        guide.search(best.name),
        guide.similar(second.venue_id, 99),
    )
    assert not any(best.venue_id in ids(answer) for answer in answers)
    assert not any(
        best.name in str(venue.reasons) for venue in guide.recommend(recent=[best.venue_id]).venues
    )
    assert second.rank == 1
    assert guide.explain(best.venue_id).left_out == f"{how} by the operator"
    with pytest.raises(NotFound):
        guide.venue(best.venue_id)


def test_a_broken_settings_file_leaves_the_earlier_settings_in_force(guide):
    settings = guide.workspace.home / "venuerank.toml"
    settings.write_text('[publish]\nhidden = ["v1"]')
    before = guide.ranking()
    settings.write_text("[publish")
    assert guide.ranking() == before and "v1" not in ids(before)


def test_aliases_resolve_everywhere(guide):
    guide.recommend()
    change(guide, schema.aliases.insert().values(alias="v2", venue_id="v1"))
    assert guide.venue("v2").venue_id == guide.explain("v2").venue_id == ids(guide.search("v2"))[0] == "v1"
    assert guide.venue("v1").aliases == ("v2",)
    assert not {"v1", "v2"} & set(ids(guide.recommend(recent="v2", k=99)))
    assert "v2" not in ids(guide.ranking())


def test_a_day_whose_model_is_gone_keeps_its_lists(guide):
    before, details = guide.recommend(at="2025-06-30T23:30", model="popularity"), guide.venue("v1")
    discard(releases.model_folder(guide.workspace, guide.served().release))
    assert ids(guide.recommend(at="2025-06-30T23:30")) == ids(before)
    assert (guide.venue("v1").rank, guide.explain("v1").rank) == (details.rank, details.rank)
    with pytest.raises(NotFound, match="no longer kept"):
        guide.recommend(DINER)


def test_a_release_from_a_newer_version_is_refused_by_name(guide):
    manifest = releases.release_folder(guide.workspace, 1) / releases.MANIFEST
    manifest.write_text(json.dumps({"format": releases.FORMAT + 1}))
    with pytest.raises(venuerank.UserError, match="Release 1 has format 2, from a newer venuerank"):
        guide.recommend()


def test_pages_join_up_and_unknown_names_are_not_found(town):
    overview = town.overview()
    assert {size.name.partition(":")[0] for size in overview.lists} >= {
        "overall",
        "category",
        "context",
        "city",
    }
    assert all(town.ranking(size.name.upper()).total == size.size for size in overview.lists)
    assert town.ranking(limit=5).venues + town.ranking(offset=5).venues == town.ranking().venues
    for missing in (
        lambda: town.ranking("category:Zoo"),
        lambda: town.venue("v0"),
        lambda: town.ranking(day=overview.day - timedelta(1)),
    ):
        with pytest.raises(NotFound):
            missing()


def test_a_venue_page_agrees_with_the_store(town):
    reviews = snapshot(town.workspace).reviews
    venue_id = reviews.filter(flagged=True)["venue_id"].mode()[0]
    counted, flagged = (reviews.filter(venue_id=venue_id, flagged=flag) for flag in (False, True))
    venue, explained = town.venue(venue_id), town.explain(venue_id)
    assert venue.rating == round(counted["rating"].mean(), 2)
    assert venue.reviews == sum(month.reviews for month in venue.ratings) == counted.height
    assert venue.aspects and venue.similar and venue_id not in ids(venue.similar)
    assert explained.evidence.reviews_discounted == flagged.height
    assert max(cause.value for cause in explained.discounted_by) <= flagged.height
    assert sum(cause.value for cause in explained.discounted_by) >= flagged.height


def test_threads_get_the_answers_that_one_would(published_town, town):
    users = [f"diner-{n:03}" for n in range(24)]
    fresh = Guide(published_town)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda user: fresh.recommend(user, at="2025-06-30T19:00"), users))
    assert answers == [town.recommend(user, at="2025-06-30T19:00") for user in users]
