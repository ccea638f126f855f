"""Spaces the requests to a host, among all the crawls of a home."""

import fcntl
import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from crawler.limits import WAIT_SECONDS, HostClosed
from venuedata.times import DAY

_TIMES = struct.Struct("dd")  # of the last request, and of the end of a pause


class Pacer:
    """Keeps its times in a file, because another source on the host may be crawled by another process."""

    def __init__(self, folder: Path, host: str, delay: float, stopping: Callable[[], bool]) -> None:
        self.delay = delay
        self._stopping = stopping
        self._file = os.open(folder / quote(host, safe=""), os.O_RDWR | os.O_CREAT, 0o600)

    def wait(self) -> None:
        """Returns when it is this crawl's turn."""
        while not self._stopping():
            with self._times() as times:
                now = time.time()
                times[0] = min(times[0], now)  # the clock may have been set back
                left = max(times[0] + self.delay, times[1]) - now
                if left <= 0:
                    times[0] = now
                    return
            if left > WAIT_SECONDS:
                raise HostClosed("asked to wait", f"for {left / 60:,.0f} more minutes")
            time.sleep(min(left, 0.2))
        raise HostClosed("stopped")

    def answered(self) -> None:
        """The delay counts from here, so a host that is slow to answer is asked less often."""
        if self.delay:
            with self._times() as times:
                times[0] = time.time()

    def pause(self, seconds: float) -> None:
        """Holds back every request to the host, in this run and later ones."""
        with self._times() as times:
            times[1] = max(times[1], time.time() + min(seconds, 7 * DAY))

    def close(self) -> None:
        os.close(self._file)

    @contextmanager
    def _times(self) -> Iterator[list[float]]:
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            times = list(_TIMES.unpack(os.pread(self._file, _TIMES.size, 0).ljust(_TIMES.size, b"\0")))
            yield times
            os.pwrite(self._file, _TIMES.pack(*times), 0)
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)
