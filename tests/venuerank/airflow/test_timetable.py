import json
import subprocess
import sys

import pytest

from venuerank.airflow.environment import airflow_environment, shipped
from venuerank.workspace import Workspace

# Airflow configures logging and writes files when imported, so it gets a process of its own.
PROBE = """
import json, runpy, sys
import pendulum
from airflow.timetables.base import TimeRestriction

dags = {dag.dag_id: dag for dag in (runpy.run_path(file)["dag"] for file in sys.argv[2:])}
loaded = sorted({name.partition(".")[0] for name in sys.modules})

def runs(first, last):
    between = TimeRestriction(pendulum.parse(first), pendulum.parse(last), catchup=True)
    interval = None
    while run := dags["venuerank_daily"].timetable.next_dagrun_info(
        last_automated_data_interval=interval, restriction=between
    ):
        interval = run.data_interval
        yield run.logical_date.in_timezone("America/New_York").isoformat()

backfills = [list(runs(*bounds)) for bounds in json.loads(sys.argv[1])]
ahead = TimeRestriction(None, None, catchup=False)
timetable = dags["venuerank_daily"].timetable
daily = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=ahead)
hour = daily.run_after.in_timezone("America/New_York").hour
print(json.dumps({"dags": sorted(dags), "hour": hour, "loaded": loaded, "backfills": backfills}))
"""
SPELLINGS_OF_THREE_DAYS = [
    ("2025-03-08T00:00:00Z", "2025-03-10T00:00:00Z"),
    ("2025-03-08T00:00:00-05:00", "2025-03-10T00:00:00-04:00"),
    ("2025-03-08T23:30:00-05:00", "2025-03-10T09:00:00-04:00"),
]


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    home = tmp_path_factory.mktemp("parsed")
    (home / "venuerank.toml").write_text('zone = "America/New_York"\nhour = 22\n')
    command = [
        sys.executable,
        "-c",
        PROBE,
        json.dumps(SPELLINGS_OF_THREE_DAYS),
        *shipped("dags").glob("*.py"),
    ]
    done = subprocess.run(
        command, env=airflow_environment(Workspace.open(home)), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_parsing_the_dags_imports_nothing_heavy(parsed):
    assert parsed["dags"] == ["venuerank_daily", "venuerank_tune"]
    assert not {"tensorflow", "keras", "jpype", "_jpype", "gensim", "sklearn", "polars"} & set(
        parsed["loaded"]
    )


def test_a_backfill_covers_its_first_and_last_day(parsed):
    days = ["2025-03-08T00:00:00-05:00", "2025-03-09T00:00:00-05:00", "2025-03-10T00:00:00-04:00"]
    assert parsed["backfills"] == [days] * len(SPELLINGS_OF_THREE_DAYS)


def test_the_daily_run_starts_at_the_configured_local_hour(parsed):
    assert parsed["hour"] == 22
