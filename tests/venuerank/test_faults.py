"""Kills, a full disk and a dropped connection: the last release stays served, and the next run just works."""

import os
import random
import shutil
import signal
import subprocess
import threading

import polars as pl
import pytest
import sqlalchemy as sa

from benchmarks.harness import VENUERANK, Home
from tests.facts import load, records, snapshot
from tests.town import small_town, town_rows
from venuerank import pipeline
from venuerank.guide import Guide
from venuerank.store.database import StoreError
from venuerank.store.loading import Load
from venuerank.store.runs import latest_steps
from venuerank.workspace import Workspace

STEPS = ["collect app", *pipeline.STAGES]


def outcome(home):
    """The facts and signals, the shared lists, and a personal list."""
    workspace = Workspace.open(home)
    facts = snapshot(workspace)
    tables = [table.rows() for table in (facts.venues, facts.reviews, facts.checkins, facts.signals)]
    personal = [(venue.venue_id, venue.score) for venue in Guide(workspace).recommend("diner-003").venues]
    return tables, (home / "rankings.csv").read_text(), personal


@pytest.fixture(scope="module")
def morning(tmp_path_factory, published_town):
    """The published town, with new reviews waiting in a folder."""
    home = shutil.copytree(published_town, tmp_path_factory.mktemp("morning") / "home")
    (home / "inbox").mkdir()
    new = pl.DataFrame(town_rows(small_town(seed=1))["reviews"]).drop("review_id").sample(60, seed=0)
    new.write_csv(home / "inbox/reviews.csv")
    (home / "venuerank.toml").write_text('[[sources]]\nname = "app"\nfolder = "inbox"')
    return home


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, morning):
    """What the morning's run gives, and how long each step takes."""
    workspace = Workspace.open(shutil.copytree(morning, tmp_path_factory.mktemp("undisturbed") / "home"))
    pipeline.run(workspace)
    with workspace.store.reading() as connection:
        seconds = {run.step: run.seconds for run in latest_steps(connection, len(STEPS))}
    assert outcome(workspace.home) != outcome(morning)
    return outcome(workspace.home), seconds


def start_run(home, largest_file="unlimited"):
    """A limit on the size of files, in blocks of 512 bytes, fails writes as a full disk does."""
    command = ["sh", "-c", f'ulimit -f {largest_file} && exec "$0" run', VENUERANK]
    return subprocess.Popen(
        command, env=os.environ | Home(home).environment, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("step", STEPS)
def test_a_run_killed_in_any_step_is_mended_by_the_next(step, morning, undisturbed, tmp_path):
    expected, seconds = undisturbed
    home = shutil.copytree(morning, tmp_path / "home")
    with start_run(home) as run:
        assert any(line.startswith(f"{step}: starting") for line in run.stderr)
        threading.Timer(random.Random(step).uniform(0, 0.8) * seconds[step], run.kill).start()
        if any(line.startswith(f"{step}: done") for line in run.stderr):
            run.kill()  # the step was quicker than it was undisturbed
    assert run.returncode == -signal.SIGKILL or step == STEPS[-1]
    assert len(Guide(home).recommend("diner-003").venues) == 10

    pipeline.run(Workspace.open(home))
    assert outcome(home) == expected


@pytest.mark.parametrize("blocks", [80, 400])
def test_a_full_disk_gets_one_line_and_harms_nothing(blocks, morning, undisturbed, tmp_path):
    home = shutil.copytree(morning, tmp_path / "home")
    with start_run(home, blocks) as run:
        told = run.stderr.read()
    assert run.returncode == 1
    assert told.splitlines()[-1].startswith("Error: ") and "Traceback" not in told
    assert len(Guide(home).recommend("diner-003").venues) == 10

    pipeline.run(Workspace.open(home))
    assert outcome(home) == undisturbed[0]


def test_a_dropped_connection_loses_no_fact_and_needs_no_clean_up(home, postgres_url, monkeypatch):
    monkeypatch.setenv("VENUERANK_DATABASE_URL", postgres_url)
    workspace, visits = Workspace.open(), [{"user_id": "u", "venue_id": f"v{n}"} for n in range(3)]
    load(workspace, checkins=visits[:2])
    pipeline.run(workspace)

    def drop_connections():
        others = (
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database()"
        )
        with Workspace.open().store.reading() as connection:
            connection.execute(sa.text(f"{others} AND pid <> pg_backend_pid()"))

    with pytest.raises(StoreError, match="failed"), workspace.store.writing() as connection:
        loading = Load(connection, "import", zone="UTC")
        loading.add(connection, records(checkins=visits[2:]))
        drop_connections()
    assert len(Guide(workspace).recommend().venues) == snapshot(workspace).checkins.height == 2

    drop_connections()
    load(workspace, checkins=visits)
    assert pipeline.run(workspace).summary["checkins"] == 3
