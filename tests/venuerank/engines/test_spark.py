import os
import re
import subprocess
import sys

import pytest
import sqlalchemy as sa

from benchmarks.harness import Home
from benchmarks.postgres import free_port
from tests.facts import load
from tests.town import load_town
from venuerank import engines
from venuerank.store import frames
from venuerank.store.analyses import analyses
from venuerank.workspace import Workspace

# One process, so that the cluster starts once.
RUN_AND_EXPORT = """
from venuerank.cli import run_cli
raise SystemExit(run_cli(["run"]) or run_cli(["export", "rankings", "--personal"]))
"""
REVIEW = {"user_id": "ann", "venue_id": "v1", "text": "Lovely soup."}


def analyses_of(workspace):
    with workspace.store.reading() as connection:
        return frames.read(connection, sa.select(analyses)).sort("text_hash")


def test_a_cluster_gives_the_local_engines_analyses_and_rankings(
    venuerank, workspace, tmp_path, postgres_url
):
    load_town(workspace)
    venuerank("run")
    cluster = Home(tmp_path / "cluster", postgres_url)
    cluster.path.mkdir()
    (cluster.path / "venuerank.toml").write_text('engine = "spark"\nspark_master = "local-cluster[2,1,1024]"')
    there = Workspace.open(cluster.path)
    there.database_url = postgres_url
    load_town(there)

    command = [sys.executable, "-c", RUN_AND_EXPORT]
    done = subprocess.run(
        command, env=os.environ | cluster.environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert all("Spark: " in stage for stage in re.split("train: starting|prune: done", done.stderr))
    assert analyses_of(there).height > 1000
    assert analyses_of(there).equals(analyses_of(Workspace.open()))
    assert done.stdout.splitlines()[1:] == venuerank("export", "rankings", "--personal").out.splitlines()


def test_an_unreachable_master_gets_one_line(venuerank, home, postgres_url, monkeypatch):
    monkeypatch.setenv("VENUERANK_DATABASE_URL", postgres_url)
    master = f"spark://127.0.0.1:{free_port()}"
    (home / "venuerank.toml").write_text(f'engine = "spark"\nspark_master = "{master}"')
    load(Workspace.open(), reviews=[REVIEW])
    assert (
        venuerank("run", fails=True)
        .err.splitlines()[-1]
        .startswith(f"Error: No Spark master answers at {master}")
    )


@pytest.mark.parametrize(
    ("installed", "cause"), [(None, "needs the spark extra"), (True, "cannot reach SQLite")]
)
def test_what_a_cluster_needs_is_named(venuerank, home, monkeypatch, installed, cause):
    monkeypatch.setattr(engines, "find_spec", lambda _: installed)
    (home / "venuerank.toml").write_text(
        f'engine = "spark"\nspark_master = "spark://127.0.0.1:{free_port()}"'
    )
    load(Workspace.open(), reviews=[REVIEW])
    assert cause in venuerank("run", fails=True).err.splitlines()[-1]
