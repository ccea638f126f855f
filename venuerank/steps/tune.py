"""The full search for the LSTM's hyperparameters, whose result every later run uses."""

import logging
from dataclasses import asdict
from datetime import date
from functools import cache
from typing import Any

from recommender.models.lstm.settings import SPACE, hyperparameters
from recommender.rehearsal import lstm_objective
from recommender.tuning.eagles import bald_eagle_search
from recommender.tuning.search import Trial, random_search
from recommender.tuning.space import Values
from venuerank.steps.recording import recorded
from venuerank.steps.understand import understood
from venuerank.store.tuned import read_tuned, write_tuned
from venuerank.workspace import Workspace

SEARCHES = {"Bald Eagle Search": bald_eagle_search, "random search": random_search}
BUDGET = 24
MOST_EVENTS = 100_000  # a larger history is searched on a sample of its users

log = logging.getLogger(__name__)


def tune(workspace: Workspace, day: date, budget: int = BUDGET) -> dict[str, Any]:
    """Each search may train `budget` networks. What is stored is the best of them and the values in use.

    `results` has each contender's `loss` and `values`, and `kept` names the best.
    """
    training = workspace.settings.training
    with recorded(workspace, "tune", day) as counts:
        facts = understood(workspace, day)
        objective = lstm_objective(facts.snapshot, facts.model, training, MOST_EVENTS)
        if objective is None:
            counts["skipped"] = (
                "too few users' visits to train the LSTM on" if training.epochs else "training.epochs is 0"
            )
            return counts
        remembered = cache(lambda items: objective(dict(items)))  # every contender starts from the defaults

        def loss_of(values: Values) -> float:
            return remembered(tuple(values.items()))

        contenders = {"defaults": hyperparameters({})}
        with workspace.store.reading() as connection:
            if stored := read_tuned(connection):
                contenders["in use"] = hyperparameters(stored)
        for seed, (name, search) in enumerate(SEARCHES.items()):  # one seed would give both the same start
            log.info("%s: training up to %d networks", name, budget)
            contenders[name] = search(loss_of, SPACE, budget, seed).best.values
        results = {name: Trial.of(values, loss_of) for name, values in contenders.items()}
        kept = min(results, key=lambda name: results[name].loss)
        with workspace.store.writing() as connection:
            write_tuned(connection, contenders[kept])
        counts.update(budget=budget, kept=kept, loss=round(results[kept].loss, 4))
    return {**counts, "results": {name: asdict(trial) for name, trial in results.items()}}
