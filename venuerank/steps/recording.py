"""Logs and records each run of a step."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

from venuedata.errors import UserError
from venuerank.store.database import StoreError
from venuerank.store.runs import StepRun, record_step
from venuerank.workspace import Workspace

log = logging.getLogger(__name__)


@contextmanager
def recorded(workspace: Workspace, step: str, day: date) -> Iterator[dict[str, Any]]:
    """Wraps a step's work. The step fills the dict with its counts, which `status` and the page show."""
    log.info("%s: starting for %s", step, day)
    counts: dict[str, Any] = {}
    started = time.time()

    def record(error: str | None) -> None:
        with workspace.store.writing() as connection:
            record_step(connection, StepRun(started, step, day, time.time() - started, counts, error))

    try:
        yield counts
    except Exception as error:
        with suppress(StoreError):  # the store may be what failed
            record(describe(error))
        raise
    record(None)
    log.info("%s: done in %.1f s%s", step, time.time() - started, f" ({summarise(counts)})" if counts else "")


def summarise(counts: dict[str, Any]) -> str:
    told = {
        name: f"[{summarise(value)}]" if isinstance(value, dict) else value for name, value in counts.items()
    }
    return ", ".join(
        f"{name.replace('_', ' ')} {value}" for name, value in told.items() if value not in (None, "[]")
    )


def describe(error: BaseException) -> str:
    line = str(error).partition("\n")[0]
    return line if isinstance(error, UserError) else f"{type(error).__name__}: {line}"
