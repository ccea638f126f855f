import csv
import shutil
import threading
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest

from recommender.model import Model
from tests.facts import load, snapshot
from tests.town import LAST_DAY, small_town, town_rows
from venuerank import releases
from venuerank.guide import Guide
from venuerank.pipeline import run
from venuerank.serving.erasing import forget_in_releases
from venuerank.serving.exports import CURRENT_LISTS, ranking_frames
from venuerank.staging import staging
from venuerank.steps import publish as step
from venuerank.store import schema
from venuerank.store.loading import newest_load
from venuerank.store.releases import current_release
from venuerank.store.removals import keep_out
from venuerank.workspace import Workspace

DINER = "diner-003"


def stage(workspace, published_town, day):
    """Stages the town's trained model again, which is quicker than training one."""
    with workspace.store.reading() as connection:
        facts = {"model": "blend", "started_from": None, "load_id": newest_load(connection), "summary": {}}
    with staging(workspace, day, **facts) as folder:
        shutil.copytree(releases.release_folder(Workspace.open(published_town), 1) / releases.MODEL, folder)
    return day


@pytest.fixture
def staged_today(town_home, workspace, published_town):
    return stage(workspace, published_town, workspace.today())


def current_lists(workspace):
    with (workspace.home / CURRENT_LISTS).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def named_in(workspace, number):
    """The user and review ids in a release's files."""
    tables = map(pl.read_parquet, releases.release_folder(workspace, number).rglob("*.parquet"))
    return {
        id_
        for table in tables
        for name in ("user_id", "review_id")
        for id_ in table.get_column(name, default=())
    }


def test_the_current_lists_are_at_a_fixed_path_with_names(published_town):
    guide = Guide(published_town)
    rows = [row for row in current_lists(guide.workspace) if row["list"] == "overall"]
    assert [(int(row["rank"]), row["name"]) for row in rows] == [
        (v.rank, v.name) for v in guide.ranking().venues
    ]
    summary = guide.served().release.summary
    assert summary["reviews"] + summary["reviews_discounted"] == snapshot(guide.workspace).reviews.height
    assert "validation" in summary


def test_personal_lists_are_exported_only_when_asked_for(published_town):
    guide = Guide(published_town)
    assert pl.concat(ranking_frames(guide.workspace, None, False))["user_id"].count() == 0
    own = pl.concat(ranking_frames(guide.workspace, None, True)).filter(user_id=DINER, list="personal")
    assert own["venue_id"].to_list() == [venue.venue_id for venue in guide.recommend(DINER).venues]


def test_a_backfill_leaves_the_current_release_alone_and_explain_compares_with_it(
    town_home, workspace, published_town
):
    before, earlier = current_lists(workspace), stage(workspace, published_town, LAST_DAY - timedelta(60))
    assert step.publish(replace(workspace, backfill=True), earlier)["release"] == 2
    guide = Guide()
    assert (guide.recommend().release, guide.recommend(day=earlier).release) == (1, 2)
    assert current_lists(workspace) == before
    counts = [guide.venue("v1", day).reviews for day in (earlier, None)]
    assert "Reviews counted went from {} to {}.".format(*counts) in guide.explain("v1").change.lines
    assert [rank.day for rank in guide.venue("v1").ranks] == [earlier, guide.days()[0]]


@pytest.mark.parametrize("moment", ["shutil.copytree", "venuerank.steps.publish.register"])
def test_a_run_cut_short_leaves_the_last_release_served(workspace, staged_today, monkeypatch, moment):
    def die(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(moment, die)
        step.publish(workspace, staged_today)
    (workspace.folder("releases") / ".unfinished-left-by-a-kill").mkdir()
    assert Guide().recommend(DINER).release == 1
    assert step.publish(workspace, staged_today)["release"] == Guide().recommend(DINER).release == 2
    assert sorted(path.name for path in workspace.folder("releases").iterdir()) == ["000001", "000002"]


def test_a_guide_follows_new_releases_without_a_failed_request(workspace, staged_today):
    guide, seen = Guide(), []
    publishers = [threading.Thread(target=step.publish, args=(workspace, staged_today)) for _ in range(2)]
    seen.append(guide.recommend(DINER).release)
    for publisher in publishers:
        publisher.start()
    while any(publisher.is_alive() for publisher in publishers):
        seen.append(guide.recommend(DINER).release)
    seen.append(guide.recommend(DINER).release)
    assert seen == sorted(seen) and (seen[0], seen[-1]) == (1, 3)


def test_a_user_is_erased_from_every_release_and_from_a_running_guide(workspace, staged_today):
    step.publish(workspace, staged_today)
    guide, reviews = Guide(), snapshot(workspace).reviews.filter(user_id=DINER)["review_id"].to_list()
    assert guide.recommend(DINER).list == "personal" and named_in(workspace, 1) & set(reviews)
    assert forget_in_releases(workspace, DINER, reviews) == 2
    assert not (named_in(workspace, 1) | named_in(workspace, 2)) & {DINER, *reviews}
    assert guide.recommend(DINER).list == "overall"
    assert guide.recommend("diner-004", query="brunch").list == "personal"
    assert forget_in_releases(workspace, DINER, reviews) == 0


def test_a_user_who_was_erased_during_training_is_not_published(workspace, staged_today):
    reviews = snapshot(workspace).reviews.filter(user_id=DINER)["review_id"]
    with workspace.store.writing() as connection:
        keep_out(connection, "user", [DINER])
        connection.execute(schema.reviews.delete().where(schema.reviews.c.user_id == DINER))
    step.publish(workspace, staged_today)
    assert not named_in(workspace, 2) & {DINER, *reviews}
    assert (
        "diner-004" in Model.load(releases.release_folder(workspace, 2) / releases.MODEL).history.user_numbers
    )


def test_live_reads_work_on_each_database(any_workspace, published_town):
    load(any_workspace, **town_rows(small_town()))
    step.publish(any_workspace, stage(any_workspace, published_town, any_workspace.today()))
    guide = Guide(any_workspace)
    best = guide.recommend(DINER).venues[0].venue_id
    load(any_workspace, "api", checkins=[{"user_id": DINER, "venue_id": best, "time": "2025-07-01T12:00"}])
    assert guide.explain(best, user=DINER).left_out == "already visited"
    assert guide.venue(best).themes[0].quotation.text
    with any_workspace.store.reading() as connection:
        assert current_release(connection).summary["venues"] == 24


def test_changing_events_after_a_day_changes_nothing_in_that_days_release(tmp_path):
    day, rows = date(2025, 6, 20), town_rows(small_town(venues=10, diners=30, days=60))
    early = [review for review in rows["reviews"] if review["time"] < "2025-06-21"]
    late = [review for review in rows["reviews"] if review not in early]
    others = [
        review
        | {"venue_id": f"v{n % 12}", "user_id": f"new-{n}", "rating": 1, "text": f"Rats in the soup {n}."}
        for n, review in enumerate(late)
    ]
    assert early and late

    def release_with(later, name):
        workspace = Workspace.open(tmp_path / name)
        load(workspace, venues=rows["venues"], reviews=early + later)
        release = run(workspace, day)
        folder = releases.release_folder(workspace, release.number)
        files = (path for path in folder.rglob("*") if path.is_file())
        return release.summary, {str(path.relative_to(folder)): path.read_bytes() for path in files}

    (summary, files), (other_summary, other_files) = release_with(late, "a"), release_with(others, "b")
    assert summary == other_summary and summary["reviews"] + summary["reviews_discounted"] == len(early)
    assert [name for name in files | other_files if files.get(name) != other_files.get(name)] == []
