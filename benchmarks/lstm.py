"""Events a second in training: the product's LSTM beside the textbook Keras form, in one process."""

import time
from dataclasses import dataclass
from itertools import islice

import numpy as np

from recommender.history import History
from recommender.models.lstm.batches import Batches
from recommender.models.lstm.encoding import WINDOW
from recommender.models.lstm.fitting import batch_size, first_weights, venue_traits
from recommender.models.lstm.network import Network
from recommender.models.lstm.settings import hyperparameters
from recommender.networks import keras
from recommender.rehearsal import lesson_from
from venuerank.steps.understand import understood
from venuerank.workspace import Workspace

TEXTBOOK_BATCH = 256
TEXTBOOK_STEPS = 100


@dataclass(frozen=True)
class Speeds:
    """In targets a second of wall-clock time, without the tracing of either graph."""

    ours: float
    textbook: float

    def __str__(self) -> str:
        return f"{self.ours:,.0f}, textbook {self.textbook:,.0f}: {self.ours / self.textbook:.1f} times"


def compare(workspace: Workspace) -> Speeds:
    """On the home's own events. Both networks have the same width and read the same number of visits."""
    facts = understood(workspace, workspace.today())
    history = History.of(facts.snapshot)
    traits = venue_traits(history, lesson_from(facts.snapshot, facts.model, workspace.settings.training))
    return Speeds(_ours(history, traits), _textbook(history))


def _ours(history: History, traits: np.ndarray) -> float:
    """One whole epoch, the making of its batches included."""
    values, random = hyperparameters({}), np.random.default_rng(0)
    network = Network(*traits.shape, int(values["units"]))
    network.start(first_weights(history, traits.shape[1], int(values["units"])), traits, values)
    batches, taught = Batches(history), np.ones(len(history.visits), bool)
    network.teach(islice(batches.epoch(taught, batch_size(history), random), 2), values["learning_rate"])
    started = time.perf_counter()
    network.teach(batches.epoch(taught, batch_size(history), random), values["learning_rate"])
    return (history.visits.follows() & history.visits.liked).sum() / (time.perf_counter() - started)


def _textbook(history: History) -> float:
    """A padded window for each target, a softmax over all venues, and `fit`; windows made beforehand."""
    visits, units = history.visits, int(hyperparameters({})["units"])
    rows = np.random.default_rng(0).choice(np.flatnonzero(visits.follows()), TEXTBOOK_BATCH * TEXTBOOK_STEPS)
    before = np.maximum(rows[:, None] + np.arange(-WINDOW, 0), 0)
    windows = np.where(visits.user[before] == visits.user[rows, None], visits.venue[before] + 1, 0)
    layers = keras.layers.Embedding(history.venue_count + 1, units), keras.layers.LSTM(units)
    model = keras.Sequential([*layers, keras.layers.Dense(history.venue_count)])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    warm_up = slice(2 * TEXTBOOK_BATCH)
    model.fit(windows[warm_up], visits.venue[rows[warm_up]], TEXTBOOK_BATCH, verbose=0)
    started = time.perf_counter()
    model.fit(windows, visits.venue[rows], TEXTBOOK_BATCH, verbose=0)
    return len(rows) / (time.perf_counter() - started)
