import shutil
from datetime import UTC, datetime

import pytest

from benchmarks.postgres import free_port
from venuerank.airflow.local import running_airflow
from venuerank.workspace import Workspace


@pytest.fixture(scope="module")
def airflow_workspace(tmp_path_factory, published_town):
    home = shutil.copytree(published_town, tmp_path_factory.mktemp("airflow") / "home")
    far_from_now = (datetime.now(UTC).hour + 6) % 24  # no scheduled run may start during the tests
    (home / "venuerank.toml").write_text(f'hour = {far_from_now}\n[web]\ntiles = ""\n')
    return Workspace.open(home)


@pytest.fixture(scope="module")
def airflow(airflow_workspace):
    """A real Airflow on the published town."""
    with running_airflow(airflow_workspace, free_port()) as running:
        yield running
