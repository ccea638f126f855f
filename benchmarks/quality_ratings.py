"""Rating prediction on the three shared tasks, beside the best peer."""

from collections.abc import Iterable
from pathlib import Path

from benchmarks.figures import Figure, print_figures
from benchmarks.harness import arguments, score, trained_home

TARGETS = {"amazon-ratings": 0.892, "yelp-dense-ratings": 0.919, "yelp-towns-ratings": 1.501}


def figures(shared: Path, tasks: Iterable[str] = TARGETS) -> list[Figure]:
    return [
        Figure(task, "rmse", _rmse(shared, shared / "bench/tasks" / task), TARGETS[task]) for task in tasks
    ]


def _rmse(shared: Path, task: Path) -> float:
    with trained_home(task) as home:
        return score(shared, task / "answers.csv", home.run("predict", task / "pairs.csv").output)["rmse"]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=TARGETS, action="append", help="run only this one; repeatable")
    asked = parser.parse_args()
    print_figures(asked.shared, figures(asked.shared, asked.task or TARGETS))
