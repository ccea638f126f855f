"""Writes for a terminal. Names and reviews are other people's text, so they are made inert first."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

import click

PACKAGES = ("cep", "crawler", "recommender", "venuedata", "venuerank")

# Control characters steer a terminal, and direction overrides reorder the line around them.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def inert(text: object) -> str:
    """One line that can only be displayed."""
    return _STEERING.sub(" ", str(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [["" if cell is None else inert(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        click.echo("  ".join(cells).rstrip())


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(inert(record.getMessage()), err=True)


_HANDLER = _Stderr()


def log_to_stderr() -> None:
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(logging.INFO)
        logger.addHandler(_HANDLER)
