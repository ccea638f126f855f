import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import psutil
import pytest

from tests.town import LAST_DAY, small_town
from tests.venuerank.airflow.rest import DAILY, call, eventually, finished_tasks, trigger
from tests.webhook import listening_webhook
from venuerank.demo.sites import serving, site_pages
from venuerank.guide import Guide
from venuerank.store.releases import current_release, list_releases
from venuerank.store.runs import latest_steps

STAGES = ["match", "detect", "understand", "train", "publish", "prune"]


@pytest.fixture
def sources(airflow_workspace):
    """A site, a folder and a folder that is missing, with a webhook. Yields what the webhook hears."""
    home = airflow_workspace.home
    (home / "inbox").mkdir(exist_ok=True)
    (home / "inbox/checkins.csv").write_text("user_id,venue_id,time\nnewcomer,v1,2025-06-01T12:00:00Z\n")
    town = small_town(seed=5)
    settings = home / "venuerank.toml"
    before = settings.read_text()
    with (
        serving(site_pages(replace(town, venues=town.venues[:2]), "guide")) as site,
        listening_webhook() as hook,
    ):
        blocks = [
            f'name = "guide"\nurls = ["{site}"]\ndelay = 0',
            'name = "app"\nfolder = "inbox"',
            'name = "lost"\nfolder = "nowhere"',
        ]
        settings.write_text("\n[[sources]]\n".join([f'webhook = "{hook.url}"\n{before}', *blocks]))
        yield hook
    settings.write_text(before)


def test_a_triggered_run_collects_and_publishes_although_a_source_is_broken(
    airflow, airflow_workspace, sources
):
    session = airflow.session()
    run = trigger(airflow, session)

    states = finished_tasks(airflow, session, run)
    assert states == {**dict.fromkeys(["sources", "guide", "app", *STAGES], "success"), "lost": "failed"}
    answer = Guide(airflow_workspace).recommend("newcomer")
    assert (answer.day, answer.list, len(answer.venues)) == (airflow_workspace.today(), "personal", 10)

    tasks = f"{DAILY}/dagRuns/{run}/taskInstances"
    links = call(airflow, session, f"{tasks}/publish/links")["extra_links"]
    assert links["Release"].endswith(f"/venuerank/releases/{answer.release}")
    assert "publish: done" in json.dumps(call(airflow, session, f"{tasks}/publish/logs/1"))
    (alert,) = eventually(lambda: [alert for alert in sources.heard if alert["kind"] == "broken_source"], 120)
    assert "lost" in alert["message"]
    written = (file.read_text() for file in airflow.logs.rglob("*.log"))
    assert not any(sources.secret in text or airflow.passwords["admin"] in text for text in written)


def test_a_backfill_ranks_each_day_without_collecting_or_displacing(airflow, airflow_workspace, sources):
    days = [LAST_DAY - timedelta(back) for back in (2, 1, 0)]
    with airflow_workspace.store.reading() as connection:
        current = current_release(connection)
    session = airflow.session()

    body = {
        "dag_id": "venuerank_daily",
        "from_date": f"{days[0]}T00:00:00Z",
        "to_date": f"{days[-1]}T00:00:00Z",
    }
    call(airflow, session, "/api/v2/backfills", {**body, "dag_run_conf": {"model": "popularity"}})

    runs = call(airflow, session, f"{DAILY}/dagRuns?run_type=backfill")["dag_runs"]
    for run in runs:
        states = finished_tasks(airflow, session, run["dag_run_id"])
        assert states == {**dict.fromkeys(["sources", *STAGES], "success"), "collect": "skipped"}
    with airflow_workspace.store.reading() as connection:
        assert current_release(connection) == current
        backfilled = [
            (release.day, release.model) for release in list_releases(connection) if release.day in days
        ]
        assert sorted(backfilled) == [(day, "popularity") for day in days]
        assert {step.step for step in latest_steps(connection, 1000) if step.day in days} == set(STAGES)
    assert sources.heard == []


def test_a_future_day_fails_at_once_with_its_reason(airflow):
    session = airflow.session()
    run = trigger(airflow, session, day="2999-01-01")
    assert finished_tasks(airflow, session, run)["publish"] == "upstream_failed"
    log = call(airflow, session, f"{DAILY}/dagRuns/{run}/taskInstances/sources/logs/1")
    assert "2999-01-01 is in the future" in json.dumps(log)


def test_airflow_listens_on_loopback_only_and_keeps_its_secrets_private(airflow):
    listening = set()
    for process in airflow.processes.values():
        service = psutil.Process(process.pid)
        for member in [service, *service.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                listening |= {c.laddr.ip for c in member.net_connections() if c.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}
    assert {
        (airflow.logs / name).stat().st_mode & 0o077 for name in (".", "keys.json", "passwords.json")
    } == {0}
