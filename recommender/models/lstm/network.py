"""The network in Keras, for training. `scorer.py` holds the same forward pass in NumPy."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from recommender.models.lstm.encoding import CONTEXTS, RELATIONS
from recommender.networks import keras, tf
from recommender.saving import Arrays
from recommender.tuning.space import Values
from recommender.visits import Floats

NEVER = -1e4  # a logit that no softmax picks

BATCH = {
    **{name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in (("venues", 1), ("negatives", 1))},
    **{name: tf.TensorSpec([None, None], tf.int32) for name in ("visits", "targets")},
    **{name: tf.TensorSpec([None] * 3, tf.int32) for name in ("visit_contexts", "query_contexts")},
    **{name: tf.TensorSpec([None] * 3) for name in ("visible", "negative_remoteness")},
    **{name: tf.TensorSpec([None] * 2) for name in ("taught", "target_remoteness")},
    "relations": tf.TensorSpec([None, None, RELATIONS, None]),
    "negative_log_odds": tf.TensorSpec([None]),
}


class Network:
    """One softmax over two ways to choose a venue: afresh among all, or by pointing back at a past visit."""

    def __init__(self, venue_count: int, trait_count: int, units: int) -> None:
        self.lstm = keras.layers.LSTM(units, return_sequences=True)
        self.lstm.build((None, None, units))
        shapes = {
            "own": (venue_count, units),
            "projection": (trait_count, units),
            "bias": (venue_count,),
            "contexts": (CONTEXTS, units),
            "taste": (units, units),
            "hidden": (units, units),
            "output": (units, units),
            "heads": (units, units + RELATIONS + 2),
            "head_bias": (units + RELATIONS + 2,),
        }
        self.weights = {name: keras.Variable(np.zeros(shape, np.float32)) for name, shape in shapes.items()}
        self.weights.update(zip(("kernel", "recurrent", "gate_bias"), self.lstm.weights, strict=True))
        self.traits = tf.Variable(tf.zeros((venue_count, trait_count)), trainable=False)
        self.moments = [
            [tf.Variable(tf.zeros(weight.shape)) for _ in "mv"] for weight in self.weights.values()
        ]
        self.steps, self.learning_rate, self.dropout, self.decay = (tf.Variable(0.0) for _ in range(4))
        signature = [BATCH, tf.TensorSpec([], tf.bool)]
        self._step = tf.function(self._learn, input_signature=signature, autograph=False)

    def start(self, weights: Arrays, traits: Floats, values: Values) -> None:
        for variable in [self.steps, *chain(*self.moments)]:
            variable.assign(tf.zeros_like(variable))
        for name, variable in self.weights.items():
            variable.assign(weights[name])
        self.traits.assign(traits)
        self.dropout.assign(values["dropout"])
        self.decay.assign(values["weight_decay"])

    def read(self) -> Arrays:
        return {name: variable.numpy() for name, variable in self.weights.items()}

    def teach(self, batches: Iterable[Arrays], learning_rate: float) -> None:
        self.learning_rate.assign(learning_rate)
        for batch in batches:
            self._step(tensors(batch), True)

    def loss(self, batch: Arrays) -> float:
        """Summed over the batch. One graph serves teaching and checking, since tracing it takes seconds."""
        return float(self._step(tensors(batch), False))

    def logits(self, batch: dict[str, Any], dropout: Any = 0.0) -> tuple[Any, Any, Any]:
        """Of choosing the target afresh, of choosing each negative afresh, and of returning to each visit."""
        weights, units, visible = self.weights, self.lstm.units, batch["visible"]
        venues = tf.gather(weights["own"], batch["venues"])
        venues += tf.gather(self.traits, batch["venues"]) @ weights["projection"]
        bias = tf.gather(weights["bias"], batch["venues"])
        visits = tf.gather(venues, batch["visits"])
        window = tf.gather(venues, batch["visits"][:, -tf.shape(visible)[1] :])
        states = self.lstm(self._dropped(window, dropout, 0) + self._context(batch["visit_contexts"]))
        taste = visible / tf.maximum(tf.reduce_sum(visible, -1, keepdims=True), 1) @ visits
        wish = self._dropped(states + _times(taste, weights["taste"]), dropout, 1)
        wish += self._context(batch["query_contexts"])
        wish += _times(tf.nn.relu(_times(wish, weights["hidden"])), weights["output"])
        heads = _times(wish, weights["heads"]) + weights["head_bias"]
        pointer, bearing, loyalty, reluctance = tf.split(heads, [units, RELATIONS, 1, 1], axis=-1)
        target = tf.reduce_sum(wish * tf.gather(venues, batch["targets"]), -1)
        target += tf.gather(bias, batch["targets"]) - tf.squeeze(reluctance, -1) * batch["target_remoteness"]
        negatives = _times(wish, tf.transpose(tf.gather(venues, batch["negatives"])))
        negatives += tf.gather(bias, batch["negatives"]) - reluctance * batch["negative_remoteness"]
        returns = tf.matmul(pointer, visits, transpose_b=True) + loyalty
        returns += tf.squeeze(tf.expand_dims(bearing, 2) @ batch["relations"], 2)
        return target, negatives, returns + NEVER * (1 - visible)

    def _loss(self, batch: dict[str, Any], dropout: Any) -> Any:
        """A sampled softmax, corrected for how often each negative is drawn (Bengio and Senécal, 2008)."""
        target, negatives, returns = self.logits(batch, dropout)
        wanted = batch["targets"][..., None]
        negatives += tf.where(tf.equal(wanted, batch["negatives"]), NEVER, -batch["negative_log_odds"])
        highest = tf.maximum(tf.reduce_max(returns, -1), tf.reduce_max(negatives, -1))
        highest = tf.stop_gradient(tf.maximum(highest, target))
        afresh, again = tf.exp(target - highest), tf.exp(returns - highest[..., None])
        total = afresh + tf.reduce_sum(again, -1) + tf.reduce_sum(tf.exp(negatives - highest[..., None]), -1)
        right = afresh + tf.reduce_sum(
            again * tf.cast(tf.equal(wanted, batch["visits"][:, None]), tf.float32), -1
        )
        return -tf.reduce_sum(tf.math.log(right / total + 1e-12) * batch["taught"])

    def _learn(self, batch: dict[str, Any], learn: Any) -> Any:
        variables = [weight.value for weight in self.weights.values()]
        with tf.GradientTape() as tape:
            loss = self._loss(batch, tf.where(learn, self.dropout, 0.0))
            mean = loss / tf.maximum(tf.reduce_sum(batch["taught"]), 1)
        gradients = [tf.convert_to_tensor(gradient) for gradient in tape.gradient(mean, variables)]
        tf.cond(learn, lambda: self._update(variables, gradients), lambda: None)
        return loss

    def _update(self, variables: list[Any], gradients: list[Any]) -> None:
        """TensorFlow's fused Adam, which makes one pass over each table where Keras's makes a dozen."""
        steps = self.steps.assign_add(1)
        for variable, (mean, square), gradient in zip(variables, self.moments, gradients, strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle, m=mean.handle, v=square.handle, grad=gradient, lr=self.learning_rate,
                beta1=0.9, beta2=0.999, beta1_power=0.9**steps, beta2_power=0.999**steps, epsilon=1e-7,
            )  # fmt: skip
        own = self.weights["own"]  # what a venue's traits do not explain is drawn towards nothing
        own.assign(own * (1 - self.learning_rate * self.decay))

    def _context(self, rows: Any) -> Any:
        return tf.reduce_sum(tf.gather(self.weights["contexts"], rows), -2)

    def _dropped(self, values: Any, rate: Any, layer: int) -> Any:
        seed = tf.stack([tf.cast(self.steps, tf.int32), layer])
        kept = tf.random.stateless_uniform(tf.shape(values), seed) >= rate
        return values * (tf.cast(kept, tf.float32) / (1 - rate))


def _times(values: Any, matrix: Any) -> Any:
    """One large product, where `@` would make a small one for each sequence."""
    rows = tf.reshape(values, [-1, values.shape[-1]]) @ matrix
    shape = tf.shape(values)
    return tf.reshape(rows, [shape[0], shape[1], matrix.shape[-1] or -1])


def tensors(batch: Arrays) -> dict[str, Any]:
    return {name: np.asarray(batch[name], spec.dtype.as_numpy_dtype) for name, spec in BATCH.items()}


@lru_cache(maxsize=1)
def network_for(venue_count: int, trait_count: int, units: int) -> Network:
    """A run fits several networks of one shape, which share a traced graph."""
    return Network(venue_count, trait_count, units)
