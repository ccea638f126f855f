"""The three shared ranking tasks beside the best peer, and what each scorer adds on a validation cut."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, print_figures
from benchmarks.harness import Home, arguments, fresh_home, score, trained_home
from recommender.blending.blend import Errand, leanings, opinions
from recommender.blending.examples import Example
from recommender.blending.weighing import Contests, learn_weights
from recommender.evaluation.metrics import K, ranking_metrics
from recommender.model import Model, blended
from recommender.rehearsal import Rehearsal
from recommender.training import rehearse
from recommender.validation import measure
from venuerank import Guide
from venuerank.cli.terminal import print_table
from venuerank.steps.understand import understood
from venuerank.workspace import Workspace

# Folder: each task's suffix, the model that ranks, and what it must reach. The LSTM must beat the libraries.
RUNS = {
    "nyc-checkins": [
        ("-discover", "blend", {"ndcg@10": 0.060}),
        ("-next", "blend", {"ndcg@10": 0.49, "hit@1": 0.33}),
        ("-next", "lstm", {"ndcg@10": 0.3534, "hit@1": 0.174}),
    ],
    "nyc-tips": [("", "blend", {"ndcg@10": 0.028})],
}
ABLATION_HEADER = ("scorer", "NDCG@10 alone", "simple blend without it", "change")
ABLATION_EXAMPLES = 2000


def figures(shared: Path) -> list[Figure]:
    found = []
    for folder in RUNS:
        with trained_home(shared / "bench/tasks" / folder) as home:
            found += figures_of(shared, folder, home)
    return [*found, without_texts(shared)]


def figures_of(shared: Path, folder: str, home: Home) -> list[Figure]:
    task, found = shared / "bench/tasks" / folder, []
    for suffix, model, targets in RUNS[folder]:
        result = home.run("recommend", "--batch", task / f"queries{suffix}.csv", "--model", model).output
        ours = score(shared, task / f"answers{suffix}.csv", result)
        name = folder + suffix + ("" if model == "blend" else f" ({model} alone)")
        found += [Figure(name, metric, ours[metric], target) for metric, target in targets.items()]
    return found


def without_texts(shared: Path) -> Figure:
    """nyc-tips is the one ranking task with texts. Here its tips count as bare visits."""
    task = shared / "bench/tasks/nyc-tips"
    with fresh_home() as home:
        home.run("import", task / "venues.csv", task / "checkins.csv")
        home.run("import", task / "reviews.csv", "--map", "text=", "--kind", "checkins")
        home.run("run")
        (figure,) = figures_of(shared, task.name, home)
    return replace(figure, task=f"{task.name} (without its texts)", target=None)


def ablation(home: Home) -> dict[Errand, list[tuple[str, str, str, str]]]:
    """On the held-out visits. Half of the users teach the weights, and the other half judge them."""
    workspace = Workspace.open(home.path)
    facts = understood(workspace, workspace.today())
    rehearsal = Rehearsal.of(facts.snapshot, facts.model, workspace.settings.training)
    trial, _ = rehearse(rehearsal, "blend", {}, Guide(workspace).model())
    tables = {}
    for errand in Errand.DISCOVER, Errand.NEXT:
        taught, judges = (
            [one for one in rehearsal.examples_of(*lots) if Errand.of(one.asked) is errand][
                :ABLATION_EXAMPLES
            ]
            for lots in ((0.5, 1), (0, 0.5))
        )
        if judges:
            tables[errand] = _ablation_rows(trial, errand, taught, judges)
    return tables


def _ablation_rows(
    trial: Model, errand: Errand, taught: list[Example], judges: list[Example]
) -> list[tuple[str, str, str, str]]:
    scorers = blended(trial.scorers)
    names, contests = [scorer.name for scorer in scorers], Contests.of(scorers, taught)
    blends = [learn_weights(errand, names, contests)]
    owners, traits = leanings(scorers)
    for kept in np.arange(len(names))[:, None] != np.append(np.arange(len(names)), owners):
        without = replace(contests, rivals=contests.rivals * kept[:, None], wanted=contests.wanted * kept)
        blends.append(learn_weights(errand, names, without) * kept)
    weights, tops = np.array(blends, np.float32), []
    for example in judges:
        candidates = example.candidates(trial.history.venue_count)
        scores = (weights @ np.vstack([opinions(scorers, example.situation()), traits]))[:, candidates]
        tops.append(candidates[np.argsort(-scores, axis=1)[:, :K]])
    wanted = [set(example.wanted) for example in judges]
    whole, *others = (ranking_metrics(lists, wanted)["ndcg"].mean() for lists in zip(*tops, strict=True))
    rows = [
        (name, f"{measure(trial, judges, name)['ndcg'].mean():.4f}", f"{ndcg:.4f}", f"{ndcg - whole:+.4f}")
        for name, ndcg in zip(names, others, strict=True)
    ]
    return [*rows, (f"all, on {len(judges):,} queries", f"{whole:.4f}", "", "")]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=RUNS, action="append", help="run only this one; repeatable")
    asked = parser.parse_args()
    for chosen in asked.task or RUNS:
        with trained_home(asked.shared / "bench/tasks" / chosen) as trained:
            print_figures(asked.shared, figures_of(asked.shared, chosen, trained))
            for kind, table in ablation(trained).items():
                print(f"\n{chosen}, {kind}, on the validation cut")
                print_table(ABLATION_HEADER, table)
