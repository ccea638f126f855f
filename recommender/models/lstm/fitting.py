"""Trains the LSTM from nothing with early stopping, or carries an earlier one over to a new history."""

import logging

import numpy as np
import polars as pl

from recommender.history import History
from recommender.models.content import describe, opinions
from recommender.models.lstm.batches import Batches
from recommender.models.lstm.encoding import CONTEXTS, RELATIONS
from recommender.models.lstm.settings import hyperparameters
from recommender.models.scorer import Lesson, Scorer
from recommender.saving import Arrays
from recommender.tuning.space import Values
from recommender.visits import NOBODY, Floats, Mask
from venuedata.distance import EARTH_RADIUS_KM
from venuedata.progress import tracked

FEWEST_LESSONS = 1200
CHECKED_SHARE, MOST_CHECKED = 0.06, 20_000
MOST_STEPS = 8_000_000  # over all epochs
SLOWDOWNS = 2  # how often the learning rate is cut before training stops
LEAST_GAIN = 0.01  # in nats a visit
CATCH_UP_EPOCHS = 3
WAVELENGTHS_KM = np.geomspace(1.5, 40, 24)

log = logging.getLogger(__name__)


def lesson_count(history: History) -> int:
    """The visits that can be predicted from an earlier one."""
    return int((history.visits.follows() & history.visits.liked).sum())


def fit_lstm(history: History, lesson: Lesson, earlier: Scorer | None) -> Arrays:
    """No arrays where the history is too short to learn from."""
    if not lesson.options.epochs or lesson_count(history) < FEWEST_LESSONS:
        return {}
    values, traits = hyperparameters(lesson.tuned), venue_traits(history, lesson)
    if earlier is None or not earlier.arrays:
        return folded(_learn(history, traits, values, lesson.options.epochs), traits)
    unseen = _unseen(history, earlier.history) & (history.visits.user != NOBODY)
    if not unseen.any() and history.venue_ids == earlier.history.venue_ids:
        return earlier.arrays
    weights = _carried_over(history, traits, earlier)
    return folded(_catch_up(history, traits, values, weights, unseen) if unseen.any() else weights, traits)


def folded(weights: Arrays, traits: Floats) -> Arrays:
    """Scoring needs only each venue's whole vector: its own part plus what its traits give."""
    rest = {name: array for name, array in weights.items() if name not in ("own", "projection")}
    return {**rest, "venues": weights["own"] + traits @ weights["projection"]}


def venue_traits(history: History, lesson: Lesson) -> Floats:
    """What is known of a venue without its visitors, which is how a new one gets a vector."""
    directions = np.random.default_rng(0).normal(size=(3, len(WAVELENGTHS_KM)))
    phases = history.points @ (directions * 2 * np.pi * EARTH_RADIUS_KM / WAVELENGTHS_KM / 2)
    place = np.nan_to_num(np.hstack([np.sin(phases), np.cos(phases)])) / np.sqrt(len(WAVELENGTHS_KM))
    columns = [*describe(history, lesson).values(), opinions(history, lesson), place]
    traits = np.hstack(columns, dtype=np.float32)
    return traits[:, traits.any(axis=0)]


def first_weights(history: History, trait_count: int, units: int) -> Arrays:
    random = np.random.default_rng(0)

    def noise(rows: int, columns: int, size: float = 1) -> Floats:
        return random.normal(0, size / np.sqrt(max(rows, 1)), (rows, columns)).astype(np.float32)

    visits = np.bincount(history.visits.venue, minlength=history.venue_count) + 1.0
    return {
        "own": random.normal(0, 0.05, (history.venue_count, units)).astype(np.float32),
        "projection": noise(trait_count, units),
        "bias": np.log(visits / visits.sum()).astype(np.float32) / 2,
        "contexts": np.zeros((CONTEXTS, units), np.float32),
        "kernel": noise(units, 4 * units),
        "recurrent": noise(units, 4 * units, 0.5),
        "gate_bias": np.repeat(np.array([0, 1, 0, 0], np.float32), units),
        "taste": np.eye(units, dtype=np.float32),
        "hidden": noise(units, units),
        "output": noise(units, units, 0.1),
        "heads": np.zeros((units, units + RELATIONS + 2), np.float32),
        # At first: return to what was recent, near or at this hour, and choose afresh nearby.
        "head_bias": np.array([*[0] * units, 0.5, 0, 0.5, 0.5, 0.5, 0.5, 0, 1], np.float32),
    }


def batch_size(history: History) -> int:
    return int(np.clip(lesson_count(history) // 50, 256, 4096))


def _learn(history: History, traits: Floats, values: Values, epochs: int) -> Arrays:
    from recommender.models.lstm.network import network_for

    random, lessons, size = np.random.default_rng(0), lesson_count(history), batch_size(history)
    network = network_for(*traits.shape, int(values["units"]))
    best = first_weights(history, traits.shape[1], int(values["units"]))
    network.start(best, traits, values)
    batches = Batches(history)
    checked = random.random(len(history.visits)) < min(CHECKED_SHARE, MOST_CHECKED / lessons)
    checks = list(batches.epoch(checked, 4096, random))
    check_count = max(sum(batch["taught"].sum() for batch in checks), 1)
    lowest, slowdowns = np.inf, 0
    for epoch in tracked(range(min(epochs, max(MOST_STEPS // lessons, 1))), "LSTM epochs"):
        network.teach(batches.epoch(~checked, size, random), values["learning_rate"] / 4**slowdowns)
        loss = sum(map(network.loss, checks)) / check_count
        log.debug("LSTM epoch %d: loss %.3f", epoch + 1, loss)
        if loss > lowest - LEAST_GAIN:
            slowdowns += 1
        if loss < lowest:
            lowest, best = loss, network.read()
        if slowdowns == SLOWDOWNS:
            break
    return best


def _catch_up(history: History, traits: Floats, values: Values, weights: Arrays, unseen: Mask) -> Arrays:
    """A few passes over the visits that are new to the earlier network, among as many old ones."""
    from recommender.models.lstm.network import network_for

    network = network_for(*traits.shape, weights["own"].shape[1])
    network.start(weights, traits, values)
    batches, random, users = Batches(history), np.random.default_rng(0), history.visits.user
    for epoch in tracked(range(CATCH_UP_EPOCHS), "LSTM epochs", CATCH_UP_EPOCHS):
        recalled = random.random(len(history.user_ids) + 1) < unseen.mean()
        taught = batches.epoch(unseen | recalled[users], batch_size(history), random)
        network.teach(taught, values["learning_rate"] / 2 ** (epoch + 1))
    return network.read()


def _carried_over(history: History, traits: Floats, earlier: Scorer) -> Arrays:
    """Known venues keep their vectors. The traits may have changed, so their projection is solved anew."""
    before = history.numbers_in(earlier.history)
    known = before >= 0
    weights = dict(earlier.arrays)
    vectors = weights.pop("venues")[before[known]]
    gram = traits[known].T @ traits[known] + np.eye(traits.shape[1], dtype=np.float32)
    projection = np.linalg.solve(gram, traits[known].T @ vectors)
    own = np.zeros((history.venue_count, vectors.shape[1]), np.float32)
    own[known] = vectors - traits[known] @ projection
    bias = np.where(known, weights["bias"][before], np.quantile(weights["bias"], 0.1)).astype(np.float32)
    return {**weights, "own": own, "projection": projection, "bias": bias}


def _unseen(history: History, earlier: History) -> Mask:
    def keys(source: History) -> pl.Series:
        visits = source.visits
        users = source.user_ids.clone().extend_constant(None, 1).gather(visits.user)
        venues = source.venues["venue_id"].gather(visits.venue)
        return pl.DataFrame([users, venues, pl.Series("time", visits.time)]).hash_rows()

    return ~keys(history).is_in(keys(earlier).implode()).to_numpy()
