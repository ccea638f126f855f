"""Lays out line charts in per cent of their box, for `charts.html` to draw as SVG at any width."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Line:
    name: str
    runs: list[list[Mark]]  # the line breaks where a value is missing


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    levels: list[Mark]
    dates: list[Mark]


def line_chart(
    series: Mapping[str, Sequence[tuple[date, float | None]]],
    levels: Sequence[float],
    value_label: Callable[[float], str],
    day_label: Callable[[date], str],
) -> Chart | None:
    """`levels` are the grid's values, from bottom to top. None if there is nothing to draw."""
    if not any(value is not None for points in series.values() for _, value in points):
        return None
    days = sorted({day for points in series.values() for day, _ in points})
    span = (days[-1] - days[0]).days

    def x(day: date) -> float:
        return round(100 * (day - days[0]).days / span, 2) if span else 50

    def y(value: float) -> float:
        return round(100 * (levels[-1] - value) / (levels[-1] - levels[0]), 2)

    def runs(points: Sequence[tuple[date, float | None]]) -> list[list[Mark]]:
        marks = (
            None if value is None else Mark(x(day), y(value), f"{day_label(day)}: {value_label(value)}")
            for day, value in points
        )
        return [list(filter(None, run)) for is_drawn, run in groupby(marks, bool) if is_drawn]

    return Chart(
        lines=[Line(name, runs(points)) for name, points in series.items()],
        levels=[Mark(0, y(level), value_label(level)) for level in levels],
        dates=[Mark(x(day), 100, day_label(day)) for day in sorted({days[0], days[-1]})],
    )
