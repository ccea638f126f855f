import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.facts import load
from venuerank.store.catalog import all_tables
from venuerank.workspace import Workspace

ASKED = ("recommend", "--user", "diner-003", "--at", "2025-07-04T19:00", "--json")


def every_row(workspace):
    with workspace.store.reading() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(table.select())))
            for table in all_tables().sorted_tables
        }


@pytest.fixture
def archive(venuerank, town_home, tmp_path):
    (town_home / "venuerank.toml").write_text("hour = 7\n")
    venuerank("backup", tmp_path / "town.zip")
    return tmp_path / "town.zip"


def test_a_home_moves_to_postgresql_and_back_whole(venuerank, archive, tmp_path, monkeypatch, postgres_url):
    rows, answer = every_row(Workspace.open()), venuerank(*ASKED).out
    assert archive.stat().st_mode & 0o077 == 0
    for name, url in [("on-postgresql", postgres_url), ("back-on-sqlite", "")]:
        monkeypatch.setenv("VENUERANK_HOME", str(tmp_path / name))
        monkeypatch.setenv("VENUERANK_DATABASE_URL", url)
        venuerank("restore", archive)
        assert every_row(Workspace.open()) == rows
        assert venuerank(*ASKED).out == answer
        assert Workspace.open().settings.hour == 7
        assert (tmp_path / name / "rankings.csv").exists()
        load(Workspace.open(), checkins=[])
        rows, archive = every_row(Workspace.open()), tmp_path / f"{name}.zip"
        venuerank("backup", archive)


def test_a_backup_neither_waits_for_a_writer_nor_sees_its_work(venuerank, town_home, tmp_path):
    workspace = Workspace.open()
    rows = every_row(workspace)
    with workspace.store.writing() as connection:
        connection.exec_driver_sql("DELETE FROM reviews")
        venuerank("backup", tmp_path / "during.zip")
    assert "not empty" in venuerank("restore", tmp_path / "during.zip", fails=True).err
    venuerank("restore", tmp_path / "during.zip", "--replace")
    assert every_row(workspace) == rows


def test_a_backup_overwrites_no_file(venuerank, archive):
    assert "already there" in venuerank("backup", archive, fails=True).err


def newer(archive, folder):
    with zipfile.ZipFile(archive) as zipped:
        store = zipped.extract("store.sqlite", folder)
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE venuerank_version SET version_num = '9999'")
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.write(store, "store.sqlite")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda archive, _: archive.write_bytes(archive.read_bytes()[:-9000]), "damaged"),
        (lambda archive, _: zipfile.ZipFile(archive, "w").close(), "not a venuerank backup"),
        (newer, "from a newer venuerank"),
    ],
)
def test_a_bad_backup_is_refused_and_harms_nothing(venuerank, archive, tmp_path, spoil, cause):
    rows, answer = every_row(Workspace.open()), venuerank(*ASKED).out
    spoil(archive, tmp_path)
    assert cause in venuerank("restore", archive, "--replace", fails=True).err
    assert (every_row(Workspace.open()), venuerank(*ASKED).out) == (rows, answer)
