"""Sentiment and aspects on the five shared text tasks, beside the best peer."""

import json
from pathlib import Path

from benchmarks.harness import arguments, fresh_home, score, trained_home
from venuerank.cli.terminal import print_table

TARGETS = {
    "sentiment-en": {"accuracy": 0.945},
    "sentiment-ar": {"accuracy": 0.870},
    "sentiment-zh": {"accuracy": 0.905},
    "sentiment-en-untrained": {"accuracy": 0.85},
    "aspects-en": {"f1": 0.80, "polarity": 0.80},
}
TRANSFORMER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TRANSFORMER_TASK, TRANSFORMER_TARGET = "sentiment-en-untrained", 0.92
HEADER = ("task", "metric", "venuerank", "best peer", "peer", "must reach")

Row = tuple[str, str, float, float, str, float]


def rows(shared: Path, tasks: tuple[str, ...] = tuple(TARGETS)) -> list[Row]:
    """One row of `HEADER` for each metric of each task, with default settings. Higher is better."""
    found = []
    for task in tasks:
        folder = shared / "bench/tasks" / task
        with trained_home(folder) as home:
            ours = score(shared, folder / "answers.csv", home.run("analyze", folder / "texts.csv").output)
        for metric, target in TARGETS[task].items():
            found.append((task, metric, ours[metric], *_best_peer(shared, task, metric), target))
    return found


def transformer_row(shared: Path, transformer: str = TRANSFORMER) -> Row:
    """Downloads the model on first use."""
    folder = shared / "bench/tasks" / TRANSFORMER_TASK
    with fresh_home() as home:
        (home.path / "venuerank.toml").write_text(
            f"[text]\ntransformer = {json.dumps(transformer)}\n", "utf-8"
        )
        ours = score(shared, folder / "answers.csv", home.run("analyze", folder / "texts.csv").output)
    peer = _best_peer(shared, TRANSFORMER_TASK, "accuracy")
    return f"{TRANSFORMER_TASK}, transformer", "accuracy", ours["accuracy"], *peer, TRANSFORMER_TARGET


def _best_peer(shared: Path, task: str, metric: str) -> tuple[float, str]:
    peers = json.loads((shared / "bench/peers.json").read_text("utf-8"))
    return max((figures[metric], name) for name, figures in peers[task].items())


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=TARGETS, action="append", help="run only these")
    parser.add_argument("--transformer", nargs="?", const=TRANSFORMER, help="also try this hub id or folder")
    asked = parser.parse_args()
    table = rows(asked.shared, tuple(asked.task or TARGETS))
    print_table(
        HEADER, [*table, transformer_row(asked.shared, asked.transformer)] if asked.transformer else table
    )
