"""Quality figures beside the best peer's and their targets."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from venuerank.cli.terminal import print_table

ERRORS = ("rmse", "mae")  # lower is better


@dataclass(frozen=True)
class Figure:
    task: str  # as in peers.json, with a remark after a space where one is needed
    metric: str  # as the tasks' scorer names it
    ours: float
    target: float | None = None


def print_figures(shared: Path, figures: Iterable[Figure]) -> None:
    peers = json.loads((shared / "bench/peers.json").read_text("utf-8"))
    rows = []
    for figure in figures:
        sign = -1 if figure.metric in ERRORS else 1
        theirs = {name: scores[figure.metric] for name, scores in peers[figure.task.split()[0]].items()}
        peer = max(theirs, key=lambda name: sign * theirs[name])
        verdict = (
            None
            if figure.target is None
            else "met"
            if sign * (figure.ours - figure.target) >= 0
            else "MISSED"
        )
        rows.append(
            (figure.task, figure.metric, f"{figure.ours:.4f}", figure.target, verdict, theirs[peer], peer)
        )
    print_table(("Task", "Metric", "venuerank", "Target", "", "Best peer", ""), rows)
