"""Sentiment and aspects on the five shared text tasks, beside the best peer."""

import json
from pathlib import Path

from benchmarks.figures import Figure, print_figures
from benchmarks.harness import Home, arguments, fresh_home, score, trained_home

TARGETS = {
    "sentiment-en": {"accuracy": 0.945},
    "sentiment-ar": {"accuracy": 0.870},
    "sentiment-zh": {"accuracy": 0.905},
    "sentiment-en-untrained": {"accuracy": 0.85},
    "aspects-en": {"f1": 0.80, "polarity": 0.80},
}
TRANSFORMER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TRANSFORMER_TASK, TRANSFORMER_TARGET = "sentiment-en-untrained", 0.92


def figures(shared: Path, tasks: tuple[str, ...] = tuple(TARGETS)) -> list[Figure]:
    """With default settings."""
    found = []
    for task in tasks:
        with trained_home(shared / "bench/tasks" / task) as home:
            ours = _scores(shared, task, home)
        found += [Figure(task, metric, ours[metric], target) for metric, target in TARGETS[task].items()]
    return found


def transformer_figure(shared: Path, transformer: str = TRANSFORMER) -> Figure:
    """Downloads the model on first use."""
    with fresh_home() as home:
        (home.path / "venuerank.toml").write_text(
            f"[text]\ntransformer = {json.dumps(transformer)}\n", "utf-8"
        )
        ours = _scores(shared, TRANSFORMER_TASK, home)
    return Figure(
        f"{TRANSFORMER_TASK} with the transformer", "accuracy", ours["accuracy"], TRANSFORMER_TARGET
    )


def _scores(shared: Path, task: str, home: Home) -> dict[str, float]:
    folder = shared / "bench/tasks" / task
    return score(shared, folder / "answers.csv", home.run("analyze", folder / "texts.csv").output)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=TARGETS, action="append", help="run only these")
    parser.add_argument("--transformer", nargs="?", const=TRANSFORMER, help="also try this hub id or folder")
    asked = parser.parse_args()
    table = figures(asked.shared, tuple(asked.task or TARGETS))
    if asked.transformer:
        table.append(transformer_figure(asked.shared, asked.transformer))
    print_figures(asked.shared, table)
