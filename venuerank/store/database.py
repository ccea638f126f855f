"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from venuedata.errors import UserError
from venuerank.store.migrations import migrate

WRITER_PATIENCE_SECONDS = 900  # longer than the largest import holds the lock
CACHE_KIB, BULK_CACHE_KIB = 16_384, 196_608  # of SQLite; what a cache once took, the process keeps
WRITER_LOCK = 0x76656E75  # any number that other programs on the same PostgreSQL database do not use


class StoreError(UserError):
    """The database refused or dropped the work; the transaction left nothing behind."""


class Store:
    """Readers see one consistent state and never wait. Writers take turns, so loads commit in id order."""

    def __init__(self, location: str | Path) -> None:
        """Opens a SQLite file or a database URL, and brings its tables up to date."""
        self.engine = _engine(location)
        migrate(self)

    @property
    def name(self) -> str:
        url = self.engine.url
        return str(url.database) if self.is_sqlite else url.set(query={}).render_as_string(hide_password=True)

    @property
    def is_sqlite(self) -> bool:
        return self.engine.dialect.name == "sqlite"

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction("BEGIN" if self.is_sqlite else snapshot) as connection:
            yield connection

    @contextmanager
    def writing(self, *, bulk: bool = False) -> Iterator[sa.Connection]:
        """All or nothing. Do not nest: the inner writer would wait for the outer one."""
        lock = f"SELECT pg_advisory_xact_lock({WRITER_LOCK})"
        with self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else lock) as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA cache_size = -{BULK_CACHE_KIB if bulk else CACHE_KIB}")
            yield connection

    def empty_log(self) -> None:
        """SQLite's write-ahead log holds deleted rows until it is emptied."""
        if self.is_sqlite:
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[sa.Connection]:
        driver: Any = self.engine.dialect.dbapi
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(opening)
                yield connection
        except (sa.exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            if isinstance(cause, driver.IntegrityError | driver.ProgrammingError | driver.DataError):
                raise  # a fault in a query, which needs its traceback
            reason = str(cause).strip().partition("\n")[0]
            raise StoreError(f"The store at {self.name} failed: {reason}") from error


def _engine(location: str | Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(location)) if isinstance(location, Path) else _parse(location)
    if url.get_backend_name() != "sqlite":
        url = url.set(drivername="postgresql+psycopg2")
        options = {"connect_timeout": 10, "client_encoding": "utf8"}
        return sa.create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=options)
    Path(str(url.database)).touch(mode=0o600)  # it holds the hash key and where people have been
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        max_overflow=-1,
        connect_args={"timeout": WRITER_PATIENCE_SECONDS, "isolation_level": None},
    )
    sa.event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _parse(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
        backend = url.get_backend_name()
        if backend in ("postgres", "postgresql") or (backend == "sqlite" and url.database):
            return url
    except (sa.exc.ArgumentError, ValueError):
        pass
    # The text may hold a password, so it is not repeated.
    raise UserError("VENUERANK_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA page_size = 16384")  # of a new file; many reviews fit in one page
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    connection.execute("PRAGMA journal_size_limit = 67108864")  # bytes the log keeps after a large import
    connection.execute("PRAGMA secure_delete = ON")  # erased users leave no bytes in free pages
