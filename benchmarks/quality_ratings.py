"""Rating prediction on the three shared tasks, beside the best peer."""

import json
from pathlib import Path

from benchmarks.harness import arguments, score, trained_home
from venuerank.cli.terminal import print_table

TARGETS = {"amazon-ratings": 0.892, "yelp-dense-ratings": 0.919, "yelp-towns-ratings": 1.501}
HEADER = ("task", "metric", "venuerank", "best peer", "peer", "must reach")


def rows(
    shared: Path, tasks: tuple[str, ...] = tuple(TARGETS)
) -> list[tuple[str, str, float, float, str, float]]:
    """One row of `HEADER` a task. Lower is better."""
    peers, found = json.loads((shared / "bench/peers.json").read_text("utf-8")), []
    for task in tasks:
        folder = shared / "bench/tasks" / task
        with trained_home(folder) as home:
            ours = score(shared, folder / "answers.csv", home.run("predict", folder / "pairs.csv").output)
        best, peer = min((figures["rmse"], name) for name, figures in peers[task].items())
        found.append((task, "RMSE", ours["rmse"], best, peer, TARGETS[task]))
    return found


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=TARGETS, help="run only this one")
    asked = parser.parse_args()
    print_table(HEADER, rows(asked.shared, (asked.task,) if asked.task else tuple(TARGETS)))
