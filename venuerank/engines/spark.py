"""Runs the local engine's own functions on a Spark cluster, over Arrow batches."""

import logging
import os
import socket
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import polars as pl
import pyarrow as pa
import pyspark
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from cep.java import find_jvm
from venuedata.errors import UserError
from venuedata.parts import Work
from venuedata.progress import SECONDS_BETWEEN_LINES
from venuedata.tables import Columns, conform, frame
from venuerank.workspace import Workspace

CONNECT_SECONDS = 10
WORKER_SECONDS = 120

log = logging.getLogger(__name__)


def on_spark(
    workspace: Workspace, work: Work, rows: pl.DataFrame, size: int, columns: Columns
) -> Iterator[pl.DataFrame]:
    """An `Engine`. The parts are the very ones that the local engine would make, so the results are too."""
    if rows.is_empty():
        return
    master = workspace.settings.spark_master
    if workspace.store.is_sqlite and not master.startswith("local"):
        raise UserError(
            "A Spark cluster's executors cannot reach SQLite: set VENUERANK_DATABASE_URL to PostgreSQL."
        )
    session, parts = _session(master), -(-rows.height // size)
    numbered = {"_part": pl.Int64, "_row": pl.Int64, **columns}
    schema = from_arrow_schema(_arrow(frame(numbered)).schema)

    def one_part(table: pa.Table) -> pa.Table:
        given = pl.DataFrame(table).sort("_row")
        done = work(given.drop("_part", "_row"))
        done = done.with_columns(_part=given["_part"][0], _row=pl.int_range(pl.len()))
        return _arrow(conform(done, numbered)).cast(to_arrow_schema(schema, timezone="UTC"))

    log.info("Spark: sending %s rows to %s", f"{rows.height:,}", master)
    given = rows.with_columns(
        _row=pl.int_range(pl.len()), _part=pl.int_range(pl.len(), dtype=pl.Int32) // size
    )
    grouped = session.createDataFrame(_arrow(given)).repartitionById(parts, "_part").groupBy("_part")
    try:
        with _progress_of(session):
            done = grouped.applyInArrow(one_part, schema).toArrow()
    except (PySparkException, Py4JError) as error:
        raise UserError(f"The work on Spark at {master} failed: {_cause(error)}") from error
    results = conform(pl.DataFrame(done), numbered).sort("_part", "_row")
    yield from results.drop("_row").partition_by("_part", include_key=False)


@contextmanager
def _progress_of(session: SparkSession) -> Iterator[None]:
    tracker, done = session.sparkContext.statusTracker(), threading.Event()

    def report() -> None:
        while not done.wait(SECONDS_BETWEEN_LINES):
            for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                log.info("Spark: %d of %d tasks done", stage.numCompletedTasks, stage.numTasks)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _arrow(rows: pl.DataFrame) -> pa.Table:
    return rows.to_arrow(compat_level=pl.CompatLevel.oldest())


def _cause(error: Exception) -> str:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    return lines[-1] if isinstance(error, PythonException) else " ".join(lines[:2])


@cache
def _session(master: str) -> SparkSession:
    """One for the life of the process: starting it takes seconds."""
    _require_answer(master)
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # only Arrow is used
    os.environ["JAVA_HOME"] = str(find_jvm().parents[2])
    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    configuration: dict[str, Any] = {
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "OFF",
        "spark.sql.adaptive.enabled": False,  # it would join the small inputs of long tasks into one
        "spark.driver.maxResultSize": 0,
        # Spark gives each core a task of its own.
        **{f"spark.executorEnv.{name}": 1 for name in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS")},
    }
    try:
        session = (
            SparkSession.builder.master(master).appName("venuerank").config(map=configuration).getOrCreate()
        )
    except (PySparkException, Py4JError) as error:
        raise UserError(f"Spark did not start with the master {master}: {_cause(error)}") from error
    if master.startswith(("spark:", "local-cluster")):
        _await_executor(session, master)
    return session


def _require_answer(master: str) -> None:
    """Spark itself would try for a minute, and then print pages of traces."""
    if not master.startswith("spark://"):
        return
    for address in master.removeprefix("spark://").split(","):
        with suppress(OSError, ValueError):
            place = urlsplit(f"//{address}")
            socket.create_connection((place.hostname, place.port or 0), CONNECT_SECONDS).close()
            return
    raise UserError(f'No Spark master answers at {master}; start it, or set engine = "local".')


def _await_executor(session: SparkSession, master: str) -> None:
    """A job would wait for ever on a cluster without workers."""
    context: Any = session.sparkContext._jsc
    deadline = time.monotonic() + WORKER_SECONDS
    while len(context.sc().statusTracker().getExecutorInfos()) < 2:  # the driver is one
        if time.monotonic() > deadline:
            session.stop()
            raise UserError(f"The Spark master at {master} offered no worker within {WORKER_SECONDS} s.")
        time.sleep(0.2)
