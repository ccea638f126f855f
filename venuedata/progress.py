"""Progress of long work, as log lines that read well in a terminal and in a task log."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 5.0

log = logging.getLogger(__name__)


class Progress:
    """Counts finished work and logs the count every few seconds, so that quick work stays silent."""

    def __init__(self, what: str, total: int | None = None) -> None:
        self.what = what
        self.total = total
        self.done = 0
        self._logged = time.monotonic()

    def advance(self, count: int = 1) -> None:
        self.done += count
        if time.monotonic() - self._logged >= SECONDS_BETWEEN_LINES:
            self._logged = time.monotonic()
            log.info("%s: %s%s", self.what, f"{self.done:,}", f" of {self.total:,}" if self.total else "")


def tracked(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    progress = Progress(what, total)
    for item in items:
        yield item
        progress.advance()
