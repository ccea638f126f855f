"""A bidirectional LSTM over word vectors. Keras trains it; NumPy runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recommender.text.arrays import Positions, ranges, rows_of
from recommender.text.sentiment.scorer import Batch, SentimentScorer
from recommender.text.tokens import Floats, Mask, Tokens
from recommender.text.vectors import WordVectors

UNITS = 32
LONGEST = 160  # tokens; a longer text is read at its start and its end, where verdicts are given
MOST_TERMS = 20_000
LEAST_COUNT = 2
HELD_OUT = 5  # every fifth text decides when to stop
BATCH = 64
MOST_EPOCHS = 8
LEAST_STEPS = 20  # in an epoch; a small corpus gets smaller batches
PADDING, UNKNOWN = 0, 1  # the rows of the embedding before those of the terms


@dataclass(frozen=True)
class BiLstm(SentimentScorer):
    terms: NDArray[np.uint32]  # sorted
    embedding: Floats
    kernels: Floats  # forward and backward, as are the next three
    recurrences: Floats
    biases: Floats
    output: Floats

    @classmethod
    def fit(cls, batches: Sequence[Batch], positive: Mask, vectors: WordVectors) -> tuple[Self, Floats]:
        """The model, and the logits of the texts that it did not learn from; NaN for the others."""
        seen, counts = np.unique(
            np.concatenate([batch.opinions.tokens.term for batch in batches]), return_counts=True
        )
        common = np.argsort(-counts, kind="stable")[:MOST_TERMS]
        terms = np.sort(seen[common[counts[common] >= LEAST_COUNT]])
        rows = np.concatenate([padded_rows(batch.opinions.tokens, terms) for batch in batches])
        held = np.arange(len(rows)) % HELD_OUT == 0
        network = build_network(_first_embedding(terms, vectors))
        model = cls.of(terms, network)
        least_loss, signs = np.inf, np.where(positive[held], 1, -1)
        random = np.random.default_rng(0)
        for _ in range(MOST_EPOCHS):
            _train_epoch(network, rows[~held], positive[~held], random)
            trained = cls.of(terms, network)
            loss = np.logaddexp(0, -signs * trained.forward(rows[held])).mean()
            if loss >= least_loss:
                break
            model, least_loss = trained, loss
        unseen = np.full(len(rows), np.nan, np.float32)
        unseen[held] = model.forward(rows[held])
        return model, unseen

    @classmethod
    def of(cls, terms: NDArray[np.uint32], network: Any) -> Self:
        embedding, *recurrent, output = network.get_weights()
        kernels, recurrences, biases = (np.stack(recurrent[part::3]) for part in range(3))
        return cls(terms, embedding, kernels, recurrences, biases, output.reshape(2, UNITS))

    def logits(self, batch: Batch) -> Floats:
        tokens = batch.opinions.tokens
        words = np.flatnonzero(tokens.each(lambda word: bool(word.language), bool))
        known = tokens.sum_by_text(words, rows_of(self.terms, tokens.term[words]) >= 0)
        return self.forward(padded_rows(tokens, self.terms)) * (known > 0)

    def forward(self, rows: NDArray[np.int32]) -> Floats:
        """Each direction's states are averaged over the text."""
        lengths = np.count_nonzero(rows, axis=1)
        order = np.argsort(-lengths, kind="stable")
        rows, longest = rows[order], lengths.max(initial=0)
        total = np.zeros(len(rows), np.float32)
        for way, steps in enumerate([range(longest), range(longest)[::-1]]):
            inputs = self.embedding @ self.kernels[way] + self.biases[way]
            state, cell = np.zeros((2, len(rows), UNITS), np.float32)
            for step in steps:
                live = np.count_nonzero(lengths > step)
                gates = inputs[rows[:live, step]] + state[:live] @ self.recurrences[way]
                enter, keep, _, emit = np.split(np.tanh(gates / 2) / 2 + 0.5, 4, axis=1)
                cell[:live] = keep * cell[:live] + enter * np.tanh(gates[:, 2 * UNITS : 3 * UNITS])
                state[:live] = emit * np.tanh(cell[:live])
                total[:live] += state[:live] @ self.output[way]
        return (total[np.argsort(order)] / lengths.clip(1)).astype(np.float32)


def padded_rows(tokens: Tokens, terms: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Texts by `LONGEST` rows of the embedding."""
    lengths = np.bincount(tokens.text, minlength=tokens.texts)
    kept = lengths.clip(max=LONGEST)
    place: Positions = ranges(np.zeros_like(kept), kept)
    text = np.repeat(np.arange(tokens.texts), kept)
    at = (np.cumsum(lengths) - lengths)[text] + place + (place >= LONGEST // 2) * (lengths - kept)[text]
    rows = np.full((tokens.texts, LONGEST), PADDING, np.int32)
    rows[text, place] = rows_of(terms, tokens.term[at]) + UNKNOWN + 1
    return rows


def build_network(embedding: Floats) -> Any:
    from recommender.networks import keras

    keras.utils.set_random_seed(0)
    network = keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            keras.layers.Embedding(*embedding.shape, weights=[embedding]),
            keras.layers.SpatialDropout1D(0.2),
            keras.layers.Bidirectional(keras.layers.LSTM(UNITS, return_sequences=True)),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(1, use_bias=False),
        ]
    )
    network.compile(
        keras.optimizers.Adam(0.005), keras.losses.BinaryCrossentropy(from_logits=True), jit_compile=False
    )
    return network


def _first_embedding(terms: NDArray[np.uint32], vectors: WordVectors) -> Floats:
    embedding = np.random.default_rng(0).normal(0, 0.05, (len(terms) + UNKNOWN + 1, vectors.vectors.shape[1]))
    rows = vectors.rows(terms)
    embedding[UNKNOWN + 1 :][rows >= 0] = vectors.vectors[rows[rows >= 0]]
    return embedding.astype(np.float32)


def _train_epoch(network: Any, rows: NDArray[np.int32], positive: Mask, random: np.random.Generator) -> None:
    """Texts of like length share a batch and are cut to its shortest, so the network never sees padding."""
    from recommender.networks import tf

    lengths = np.count_nonzero(rows, axis=1)
    order = np.argsort(lengths + random.random(len(rows)))
    parts = np.array_split(order, min(len(rows), max(len(rows) // BATCH, LEAST_STEPS)))
    shuffled = (parts[number] for number in random.permutation(len(parts)))
    lessons = [(rows[part, : lengths[part[0]]], positive[part, None]) for part in shuffled]
    shapes = tf.TensorSpec((None, None), tf.int32), tf.TensorSpec((None, 1), tf.float32)
    batches = tf.data.Dataset.from_generator(lambda: lessons, output_signature=shapes)
    network.fit(
        batches.apply(tf.data.experimental.assert_cardinality(len(lessons))), shuffle=False, verbose=0
    )
