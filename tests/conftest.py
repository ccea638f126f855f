"""Fixtures that tests of any package may use: a home, both databases and the command line."""

import os
import shutil
import uuid
from dataclasses import dataclass

import pytest
from hypothesis import settings

from benchmarks.postgres import MISSING, create_database, postgres_binaries, running_postgres
from venuerank.cli import run_cli
from venuerank.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_real_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("VENUERANK_", "AIRFLOW"))]:
            patch.delenv(name)
        patch.setenv("VENUERANK_HOME", str(tmp_path_factory.mktemp("unused") / "home"))
        yield


@pytest.fixture(scope="session")
def postgres():
    if postgres_binaries() is None:
        pytest.skip(MISSING)
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """The address of an empty PostgreSQL database."""
    return create_database(postgres, f"test_{uuid.uuid4().hex}")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, which `Workspace.open()` and the command line use."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("VENUERANK_HOME", str(folder))
    return folder


@pytest.fixture
def workspace(home):
    return Workspace.open()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_workspace(request, home, monkeypatch):
    """Runs the test once on each database."""
    if request.param == "postgresql":
        monkeypatch.setenv("VENUERANK_DATABASE_URL", request.getfixturevalue("postgres_url"))
    workspace = Workspace.open()
    yield workspace
    workspace.store.close()


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def venuerank(home, capsys):
    """Runs a command in this process. It must succeed unless `fails` is set, and then must fail."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = run_cli([str(argument) for argument in arguments])
        outcome = Outcome(status, *capsys.readouterr())
        assert bool(status) == fails, outcome.err
        return outcome

    return run


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _without_skips((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _without_skips((yield), collector.config)


def _without_skips(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def published_town(tmp_path_factory):
    """A home with the small town of `tests.town` and one release. Read it only; `town_home` is a copy."""
    from tests.town import load_town
    from venuerank.pipeline import run

    workspace = Workspace.open(tmp_path_factory.mktemp("town"))
    load_town(workspace)
    run(workspace)
    workspace.store.close()
    return workspace.home


@pytest.fixture
def town_home(home, published_town):
    """Fills `home` with a copy of the published town."""
    return shutil.copytree(published_town, home, dirs_exist_ok=True)
