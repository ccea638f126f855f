"""Trains the day's model, passes it through the gate and stages it for publishing."""

import logging
from datetime import date
from typing import Any

from recommender import training
from recommender.gate import RefusedError
from recommender.model import Model
from recommender.models.lstm.settings import SPACE
from recommender.models.popularity import Popularity
from recommender.models.registry import check_name
from recommender.papers.names import READING_PAPERS
from recommender.rehearsal import lstm_objective
from recommender.saving import FORMAT
from recommender.tuning.eagles import bald_eagle_search
from recommender.validation import faulty_parts
from venuerank import releases
from venuerank.engines import engine_of
from venuerank.papers import with_texts
from venuerank.staging import staging
from venuerank.steps.recording import recorded
from venuerank.steps.understand import Understood, understood
from venuerank.store.loading import newest_load
from venuerank.store.releases import Release, newest_release_until
from venuerank.store.tuned import read_tuned, write_tuned
from venuerank.workspace import Workspace

SHORT_SEARCH_BUDGET = 5
LEAST_GAIN = 0.05  # in nats a visit; less, on a sample, is no reason to leave the defaults
FEWEST_EVENTS_TO_TUNE, MOST_EVENTS_TO_TUNE = 10_000, 20_000
MOST_GROWTH = 0.2  # beyond this change in the number of events, an earlier model is no place to start

log = logging.getLogger(__name__)


def train(workspace: Workspace, day: date) -> dict[str, Any]:
    settings = workspace.settings
    with recorded(workspace, "train", day) as counts:
        check_name(settings.model)
        with workspace.store.reading() as connection:
            load_id, previous = newest_load(connection), newest_release_until(connection, day)
        facts = understood(workspace, day)
        snapshot = (
            with_texts(workspace, facts.snapshot) if settings.model in READING_PAPERS else facts.snapshot
        )
        tuned = _tuned(workspace, facts)
        recipe = {"format": FORMAT, "tuned": tuned, **settings.training.model_dump()}
        origin = {"day": day.isoformat(), "events": _events(facts), "recipe": recipe}
        earlier = _starting_model(workspace, previous, origin) if previous else None
        model = training.train(
            snapshot,
            facts.model,
            settings.training,
            name=settings.model,
            tuned=tuned,
            earlier=earlier,
            engine=engine_of(workspace),
        )
        model.summary["origin"] = earlier.summary["origin"] if earlier else origin
        if model.summary["refused"]:
            _step_down(model, previous)
        started_from = previous.number if previous and earlier else None
        with staging(
            workspace,
            day,
            model=model.name,
            started_from=started_from,
            load_id=load_id,
            summary=model.summary,
        ) as folder:
            model.save(folder)
        counts.update(_counts(model, started_from))
    return counts


def _events(facts: Understood) -> int:
    return len(facts.snapshot.reviews) + len(facts.snapshot.checkins)


def _tuned(workspace: Workspace, facts: Understood) -> dict[str, float]:
    """The stored hyperparameters. The first run with enough to tune on finds some by a short search."""
    with workspace.lock("short-search"):
        with workspace.store.reading() as connection:
            stored = read_tuned(connection)
        if stored is not None or _events(facts) < FEWEST_EVENTS_TO_TUNE:
            return stored or {}
        objective = lstm_objective(
            facts.snapshot, facts.model, workspace.settings.training, MOST_EVENTS_TO_TUNE
        )
        if objective is None:
            return {}
        log.info("Tuning the LSTM by a short Bald Eagle Search; later runs reuse the result")
        search = bald_eagle_search(objective, SPACE, SHORT_SEARCH_BUDGET)
        defaults = search.trials[0]
        found = (search.best if search.best.loss < defaults.loss - LEAST_GAIN else defaults).values
        with workspace.store.writing() as connection:
            write_tuned(connection, found)
        return found


def _starting_model(workspace: Workspace, previous: Release, wanted: dict[str, Any]) -> Model | None:
    """The previous release's model, if it began lately, on about as many events, and by the same recipe."""
    origin = previous.summary.get("origin")
    if not origin or previous.summary["refused"] or origin["recipe"] != wanted["recipe"]:
        return None
    age = date.fromisoformat(wanted["day"]) - date.fromisoformat(origin["day"])
    growth = abs(wanted["events"] - origin["events"])
    if age.days >= workspace.settings.training.refit_days or growth > MOST_GROWTH * origin["events"]:
        return None
    with workspace.lock(releases.LOCK):
        folder = releases.model_folder(workspace, previous)
        return Model.load(folder) if folder.exists() else None


def _step_down(model: Model, previous: Release | None) -> None:
    """A refused model leaves the previous release in place. Where there is none, popularity stands in."""
    reason, faulty = model.summary["refused"], faulty_parts(model)
    if previous or Popularity.name in faulty:
        stays = f" Release {previous.number} stays." if previous else ""
        raise RefusedError(f"The model was not published: {reason}.{stays}")
    log.warning("Publishing popularity instead: %s.", reason)
    model.name = Popularity.name
    if faulty:
        model.scorers = {name: scorer for name, scorer in model.scorers.items() if name not in faulty}
        model.blends = {}


def _counts(model: Model, started_from: int | None) -> dict[str, Any]:
    counts = {"model": model.name, "visits": len(model.history.visits), "blend": model.summary["blend"]}
    if started_from is not None:
        counts["started_from"] = started_from
    if validation := model.summary["validation"]:
        counts.update(ndcg=validation["ndcg"], popularity_ndcg=validation["popularity_ndcg"])
    return counts
