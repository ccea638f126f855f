from concurrent.futures import ThreadPoolExecutor
from datetime import date

import polars as pl
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.postgres import free_port
from tests.facts import load, snapshot
from venuedata.errors import UserError
from venuerank.store import frames
from venuerank.store.catalog import all_tables
from venuerank.store.database import Store
from venuerank.workspace import Workspace


def test_migrations_build_the_tables_that_the_code_uses(any_workspace):
    with any_workspace.store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "venuerank_version"})
        assert compare_metadata(context, all_tables()) == []


def test_a_newer_store_is_refused_by_name(any_workspace):
    with any_workspace.store.writing() as connection:
        connection.exec_driver_sql("UPDATE venuerank_version SET version_num = '9999'")
    with pytest.raises(UserError, match="format 9999, from a newer venuerank"):
        _ = Workspace.open().store


def test_writers_at_once_lose_nothing(any_workspace):
    _ = any_workspace.store
    with ThreadPoolExecutor(4) as pool:
        loads = list(
            pool.map(
                lambda n: load(any_workspace, checkins=[{"venue_id": "v", "user_id": str(n)}]), range(12)
            )
        )
    assert sorted(done.load_id for done in loads) == list(range(1, 13))
    assert snapshot(any_workspace).checkins.height == 12


def test_every_column_type_survives_the_trip(any_workspace):
    kinds = {
        "key": sa.BigInteger,
        "text": sa.Text,
        "real": sa.Double,
        "yes": sa.Boolean,
        "raw": sa.LargeBinary,
        "day": sa.Date,
    }
    table = sa.Table("trip", sa.MetaData(), *(sa.Column(name, kind) for name, kind in kinds.items()))
    rows = [
        (-(2**63), "", 0.1, True, b"\x00\xff", date(2020, 1, 2)),
        (1, '\\.\r\n"好",', 1e-300, False, b"", None),
        (2, None, None, None, None, None),
    ]
    given = pl.DataFrame(rows, schema=frames.columns_of(table), orient="row")
    with any_workspace.store.writing() as connection:
        table.create(connection)
        frames.insert(connection, table, given)
        assert frames.read(connection, table.select().order_by("key")).rows() == rows
        assert (
            frames.read(
                connection, table.select().where(frames.among(connection, table.c.key, [1, 7]))
            ).height
            == 1
        )
        assert frames.read(
            connection, table.select().where(frames.among(connection, table.c.text, []))
        ).is_empty()


@pytest.mark.parametrize(
    "form", ["postgresql://me:hunter2@127.0.0.1:{}/db", "mysql://me:hunter2@127.0.0.1:{}/db", "hunter2"]
)
def test_a_bad_address_gets_one_line_without_its_password(form):
    with pytest.raises(UserError) as raised:
        Store(form.format(free_port()))
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_file_that_is_no_store_is_named_and_unharmed(tmp_path):
    file = tmp_path / "store.sqlite"
    file.write_text("my notes, not a database" * 10)
    with pytest.raises(UserError, match="not a database"):
        Store(file)
    assert file.read_text().startswith("my notes")
