import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from benchmarks.harness import Home
from tests.facts import load, snapshot
from tests.town import LAST_DAY, load_town
from tests.webhook import listening_webhook
from venuerank import pipeline
from venuerank.store.releases import current_release, release_of, releases
from venuerank.workspace import Workspace

VISITS = [{"user_id": f"u{n % 3}", "venue_id": f"v{n % 4}", "time": f"2025-01-0{n + 1}"} for n in range(8)]
POPULARITY = 'model = "popularity"\n'


def current(workspace):
    with workspace.store.reading() as connection:
        return current_release(connection)


def test_an_empty_home_gets_one_line_and_no_release(venuerank, workspace):
    (line,) = venuerank("run").err.splitlines()
    assert line.startswith("Nothing to rank")
    assert current(workspace) is None
    assert "no release" in venuerank("status").out
    assert len(venuerank("recommend", fails=True).err.splitlines()) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--day", "2999-01-01"], "is in the future"),
        (["run", "--day", "yesterday"], "is not a day"),
        (["run", "--model", "magic"], "magic"),
        (["backfill", "2025-01-03", "2025-01-02"], "is after the last"),
        (["backfill", "2025-01-03", "2999-01-02"], "is in the future"),
        (["import", "missing.csv"], "missing.csv"),
        (["rollback"], "Nothing is published"),
    ],
)
def test_a_mistake_gets_one_line_and_publishes_nothing(venuerank, workspace, words, cause):
    load(workspace, checkins=VISITS)
    (line,) = venuerank(*words, fails=True).err.splitlines()
    assert cause in line
    assert current(workspace) is None


def test_a_quiet_day_publishes_and_a_rollback_lasts_until_the_next_run(venuerank, any_workspace):
    load(any_workspace, checkins=VISITS)
    venuerank("run")
    first = (any_workspace.home / "rankings.csv").read_text()
    load(
        any_workspace,
        checkins=[{"user_id": f"w{n}", "venue_id": "new", "time": "2025-01-09"} for n in range(4)],
    )
    venuerank("run")
    assert (any_workspace.home / "rankings.csv").read_text() != first

    assert "release 1" in venuerank("rollback").out
    assert (any_workspace.home / "rankings.csv").read_text() == first
    assert "No release is earlier" in venuerank("rollback", fails=True).err
    venuerank("run", "--day", "2025-01-05")
    assert current(any_workspace).number == 1
    venuerank("run")
    assert current(any_workspace).number == 4


def test_retention_deletes_only_old_models(venuerank, home):
    (home / "venuerank.toml").write_text("keep_models = 1")
    load(Workspace.open(), checkins=VISITS)
    venuerank("run")
    venuerank("backfill", "2025-01-05", "2025-01-07")
    assert sorted(int(model.parent.name) for model in home.glob("releases/*/model")) == [1, 4]
    assert "2025-01-05,overall" in venuerank("export", "rankings", "--day", "2025-01-05").out
    assert "kept only its lists" in venuerank("rollback", 2, fails=True).err
    assert snapshot(Workspace.open()).checkins.height == len(VISITS)


def test_a_broken_source_is_heard_of_once_while_the_ranking_goes_on(venuerank, home):
    load(Workspace.open(), checkins=VISITS)
    with listening_webhook() as hook:
        (home / "venuerank.toml").write_text(
            f'webhook = "{hook.url}"\n[[sources]]\nname = "app"\nfolder = "inbox"'
        )
        hook.status = 500
        refused = venuerank("run", fails=True)
        hook.status = 200
        venuerank("run", fails=True)
        venuerank("run", fails=True)
    assert "the source app failed" in refused.err and hook.secret not in refused.err
    assert [alert["kind"] for alert in hook.heard] == ["broken_source"]
    assert current(Workspace.open()).number == 3
    assert "The source app is broken" in venuerank("status", fails=True).err
    (home / "inbox").mkdir()
    venuerank("run")
    venuerank("status")


def test_a_failed_run_is_heard_of_even_without_its_store(venuerank, home, monkeypatch):
    with listening_webhook() as hook:
        (home / "venuerank.toml").write_text(f'webhook = "{hook.url}"')
        (home / "store.sqlite").write_text("no longer a database " * 20)
        venuerank("run", fails=True)
    assert [(alert["kind"], "not a database" in alert["message"]) for alert in hook.heard] == [
        ("failed_run", True)
    ]


def test_status_fails_once_the_release_is_stale(venuerank, workspace):
    load(workspace, checkins=VISITS)
    venuerank("run")
    venuerank("status")
    with workspace.store.writing() as connection:
        connection.execute(releases.update().values(created=releases.c.created - 37 * 3600))
    assert "The release is stale" in venuerank("status", fails=True).err


def test_two_runs_of_one_day_both_publish_the_same(home):
    load(Workspace.open(), checkins=VISITS)
    at_once = Home(home)
    with ThreadPoolExecutor(2) as pool:
        told = list(pool.map(lambda _: at_once.run("run").output, range(2)))
    assert sorted(line.split()[2] for line in told) == ["1", "2"]
    assert len({file.read_bytes() for file in home.glob("releases/*/lists.parquet")}) == 1


def test_a_week_backfilled_in_any_order_sees_the_same_and_displaces_nothing(
    venuerank, home, tmp_path, monkeypatch
):
    (home / "venuerank.toml").write_text(POPULARITY)
    workspace = Workspace.open()
    load_town(workspace, venues=12, diners=40)
    today = pipeline.run(workspace)
    workspace.store.close()
    week = [LAST_DAY - timedelta(back) for back in range(6, -1, -1)]
    seen = []
    for name, days, at_once in [("forwards", week, 1), ("backwards", week[::-1], 1), ("in pairs", week, 2)]:
        copy = Workspace.open(shutil.copytree(home, tmp_path / name))
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda day, copy=copy: pipeline.run(Workspace.open(copy.home), day), days))
        assert current(copy) == today
        assert (copy.home / "rankings.csv").read_text() == (home / "rankings.csv").read_text()
        monkeypatch.setenv("VENUERANK_HOME", str(copy.home))
        with copy.store.reading() as connection:
            counted = [
                [release_of(connection, day).summary[key] for key in ("reviews", "reviews_discounted")]
                for day in week
            ]
        seen.append((counted, [venuerank("export", "signals", "--day", day).out for day in week]))
    assert seen[0] == seen[1] == seen[2]
    (first_reviews, first_discounted), *_, (last_reviews, last_discounted) = seen[0][0]
    assert first_reviews < last_reviews and first_discounted < last_discounted


def test_the_demo_crawls_merges_discounts_and_adds_nothing_twice(venuerank, home):
    (home / "venuerank.toml").write_text("[training]\nepochs = 0")
    shown = venuerank("demo", "--no-serve").out
    assert "fictional" in shown and "The rules discounted 24 of its reviews" in shown
    facts = snapshot(Workspace.open())
    assert (facts.venues.height, set(facts.reviews["source"])) == (48, {"guide", "blog"})
    assert len(json.loads(venuerank("recommend", "--json").out)["venues"]) == 10
    venuerank("demo", "--no-serve")
    assert snapshot(Workspace.open()).reviews.equals(facts.reviews)


def test_the_demo_keeps_out_of_a_real_home(venuerank, workspace):
    load(workspace, checkins=VISITS)
    assert "holds real data" in venuerank("demo", "--no-serve", fails=True).err
