"""Shares the reading of pages with a second process, for a site that answers faster than one core reads."""

import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from crawler.pages import Leads
from crawler.reading.findings import Findings
from crawler.reading.page import PageReader

PAGES_ALONE = 100  # a smaller site is done before a process has started


class SharedReader:
    """Gives the other process a page whenever it has room for one, and reads the rest itself.

    It is no multiprocessing pool, which runs the caller's script again and outlives a killed parent.
    """

    def __init__(self, reader: PageReader) -> None:
        self._reader = reader
        self._pages = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._pipe: Connection | None = None
        self._ready = False
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def read(self, url: str, body: bytes, content_type: str | None) -> tuple[Findings, Leads]:
        # A page that fails over there is read again here, where its error can be raised.
        with suppress(OSError, EOFError):
            if result := self._handed_over(url, body, content_type):
                return result
        return self._reader.read(url, body, content_type)

    def close(self) -> None:
        if self._process and self._pipe:
            self._pipe.close()
            self._process.kill()
            self._process.wait()

    def _handed_over(self, *page: object) -> tuple[Findings, Leads] | None:
        if not self._sending.acquire(blocking=False):
            return None
        try:
            if not (pipe := self._open_pipe()):
                return None
            pipe.send(page)
            self._receiving.acquire()  # before the next page is sent, so that answers are taken in order
        finally:
            self._sending.release()
        try:
            return pipe.recv()
        finally:
            self._receiving.release()

    def _open_pipe(self) -> Connection | None:
        """None until the other process is ready."""
        self._pages += 1
        if self._pages == PAGES_ALONE:
            self._pipe, theirs = Pipe()
            with theirs:
                command = [sys.executable, "-P", "-m", __name__]
                self._process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)
            self._pipe.send(self._reader)
        if self._pipe and not self._ready and self._pipe.poll():
            self._ready = self._pipe.recv()
        return self._pipe if self._ready else None


def _read_for_parent(pipe: Connection) -> None:
    reader = pipe.recv()
    pipe.send(True)
    while True:
        page, result = pipe.recv(), None
        with suppress(Exception):
            result = reader.read(*page)
        pipe.send(result)


if __name__ == "__main__":
    with suppress(OSError, EOFError):  # the parent has gone
        _read_for_parent(Connection(sys.stdin.fileno()))
