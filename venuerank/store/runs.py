"""The record of each step that ran: its counts, its time and how it ended."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Column, Date, Double, Table, Text

from venuerank.store.schema import metadata

step_runs = Table(
    "step_runs",
    metadata,
    Column("started", Double, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("day", Date, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("error", Text),
)


@dataclass(frozen=True)
class StepRun:
    started: float
    step: str
    day: date
    seconds: float
    counts: dict[str, Any]
    error: str | None


def record_step(connection: sa.Connection, run: StepRun) -> None:
    connection.execute(step_runs.insert().values(vars(run)))


def latest_steps(connection: sa.Connection, limit: int, *where: Any) -> list[StepRun]:
    query = step_runs.select().where(*where).order_by(step_runs.c.started.desc()).limit(limit)
    return [StepRun(*row) for row in connection.execute(query)]
