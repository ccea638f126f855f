"""The forward pass of a BERT, DistilBERT or RoBERTa sequence classifier, in NumPy."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from recommender.text.arrays import Positions
from recommender.text.tokens import Floats
from venuedata.errors import UserError

ROBERTAS = ("roberta", "xlm-roberta", "camembert")
FAMILIES = ("bert", "distilbert", *ROBERTAS)

# The families are one network under different names; these rewrite them to one set, in order.
_RENAMED = [
    (r"^(distilbert|bert|roberta)\.", ""),
    (r"^(encoder|transformer)\.layer\.", ""),
    (r"attention\.(self\.query|q_lin)", "query"),
    (r"attention\.(self\.key|k_lin)", "key"),
    (r"attention\.(self\.value|v_lin)", "value"),
    (r"attention\.(output\.dense|out_lin)", "attended"),
    (r"attention\.output\.LayerNorm|sa_layer_norm", "first_norm"),
    (r"intermediate\.dense|ffn\.lin1", "widen"),
    (r"output\.dense|ffn\.lin2", "narrow"),
    (r"output\.LayerNorm|output_layer_norm", "second_norm"),
    (r"^(pooler\.dense|pre_classifier|classifier\.dense)", "pool"),
    (r"^classifier\.out_proj", "classifier"),
    (r"gamma$", "weight"),
    (r"beta$", "bias"),
]


class Encoder:
    def __init__(self, path: Path, config: dict[str, Any]) -> None:
        self._family = config.get("model_type")
        if self._family not in FAMILIES:
            raise UserError(f"{path.parent} holds a {self._family} model; use one of {', '.join(FAMILIES)}.")
        self._weights = {
            _renamed(name): np.asarray(array, np.float32) for name, array in load_file(path).items()
        }
        if "classifier.bias" not in self._weights:
            raise UserError(f"{path.parent} holds no classifier; use a model fine-tuned for sentiment.")
        self.classes = len(self._weights["classifier.bias"])
        self._layers = config.get("n_layers") or config["num_hidden_layers"]
        self._heads = config.get("n_heads") or config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._first_position = config.get("pad_token_id", 1) + 1 if self._family in ROBERTAS else 0

    def probabilities(self, pieces: Positions) -> Floats:
        """Texts by classes, from texts by word pieces."""
        positions = self._first_position + np.arange(pieces.shape[1])
        states = self._weights["embeddings.word_embeddings.weight"][pieces]
        states += self._weights["embeddings.position_embeddings.weight"][positions]
        if self._family != "distilbert":
            states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._norm("embeddings.LayerNorm", states)
        for layer in range(self._layers):
            states = self._norm(f"{layer}.first_norm", states + self._attend(layer, states))
            widened = _gelu(self._dense(f"{layer}.widen", states))
            states = self._norm(f"{layer}.second_norm", states + self._dense(f"{layer}.narrow", widened))
        pooled = self._dense("pool", states[:, 0])
        pooled = np.maximum(pooled, 0) if self._family == "distilbert" else np.tanh(pooled)
        return _softmax(self._dense("classifier", pooled))

    def _attend(self, layer: int, states: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{layer}.{part}", states).reshape(*states.shape[:2], self._heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attention = _softmax(query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5)
        return self._dense(f"{layer}.attended", (attention @ value).swapaxes(1, 2).reshape(states.shape))

    def _dense(self, name: str, states: Floats) -> Floats:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (flat + self._weights[f"{name}.bias"]).reshape(*states.shape[:-1], -1)

    def _norm(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMED:
        name = re.sub(pattern, replacement, name)
    return name


def _gelu(values: Floats) -> Floats:
    """Hendrycks and Gimpel's approximation, within 0.001 of the exact function."""
    return 0.5 * values * (1 + np.tanh(0.7978846 * values * (1 + 0.044715 * values * values)))


def _softmax(values: Floats) -> Floats:
    raised = np.exp(values - values.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
