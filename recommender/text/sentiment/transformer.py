"""A pretrained sentiment classifier in the Hugging Face layout, from a hub id or a folder."""

import json
import re
from collections.abc import Collection
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from recommender.text.sentiment.encoder import ROBERTAS, Encoder
from recommender.text.sentiment.scorer import Batch, SentimentScorer
from recommender.text.tokens import Floats
from venuedata.errors import UserError
from venuedata.progress import Progress

FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "vocab.txt"]
LONGEST = 256  # word pieces
BATCH_PIECES = 2_048
SUREST = 0.9995


class Transformer(SentimentScorer):
    def __init__(self, name: str, languages: Collection[str] = ()) -> None:
        """Loads nothing until it scores. With no `languages` it reads every text that has letters."""
        self.name = name
        self.languages = languages

    def logits(self, batch: Batch) -> Floats:
        languages = batch.opinions.tokens.languages
        readable = [row for row, code in enumerate(languages) if code in (self.languages or [code]) and code]
        by_length: dict[int, list[tuple[int, list[int]]]] = {}  # equal lengths need no padding
        for row in readable:
            pieces = self._pieces(batch.texts[row])
            by_length.setdefault(len(pieces), []).append((row, pieces))
        scores = np.zeros(len(languages), np.float32)
        progress = Progress("texts read by the transformer", len(readable))
        for length, alike in by_length.items():
            step = max(1, BATCH_PIECES // length)
            for start in range(0, len(alike), step):
                rows, pieces_of_rows = zip(*alike[start : start + step], strict=True)
                scores[list(rows)] = self._encoder.probabilities(np.array(pieces_of_rows)) @ self._valences
                progress.advance(len(rows))
        return 2 * np.arctanh(scores.clip(-SUREST, SUREST))

    @cached_property
    def _folder(self) -> Path:
        if not (find_spec("tokenizers") and find_spec("huggingface_hub")):
            raise UserError("text.transformer needs its extra. In the clone: pip install '.[transformer]'")
        folder = Path(self.name).expanduser()
        if not folder.is_dir():
            folder = _download(self.name)
        for choices in (["config.json"], ["model.safetensors"], ["tokenizer.json", "vocab.txt"]):
            if not any((folder / name).exists() for name in choices):
                raise UserError(f"The transformer {self.name} has no {' or '.join(choices)}.")
        return folder

    @cached_property
    def _config(self) -> dict[str, Any]:
        return json.loads((self._folder / "config.json").read_bytes())

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._folder / "model.safetensors", self._config)

    def _pieces(self, text: str) -> list[int]:
        """The text's word pieces between the marks of its start and end."""
        tokenizer, first, last = self._tokenizer
        room = min(LONGEST, self._config["max_position_embeddings"] - 2) - 2
        return [first, *tokenizer.encode(text, add_special_tokens=False, padding=None).ids[:room], last]

    @cached_property
    def _tokenizer(self) -> tuple[Any, int, int]:
        folder = self._folder
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        if (folder / "tokenizer.json").exists():
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        else:
            settings = folder / "tokenizer_config.json"
            lowercase = not settings.exists() or json.loads(settings.read_bytes()).get("do_lower_case", True)
            tokenizer = Tokenizer(models.WordPiece(folder / "vocab.txt"))
            tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
            tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        compiled = tokenizer.compile()
        marks = ("<s>", "</s>") if self._config.get("model_type") in ROBERTAS else ("[CLS]", "[SEP]")
        first, last = map(compiled.token_to_id, marks)
        if first is None or last is None:
            raise UserError(f"The vocabulary of the transformer {self.name} lacks {' or '.join(marks)}.")
        return compiled, first, last

    @cached_property
    def _valences(self) -> Floats:
        """Of each class, from -1 to 1: by name where the names say, else from the worst class to the best."""
        classes = self._encoder.classes
        names = [
            str(self._config.get("id2label", {}).get(str(number), "")).lower() for number in range(classes)
        ]
        named = [bool(re.search(r"\bpos", name)) - bool(re.search(r"\bneg", name)) for name in names]
        if 1 in named and -1 in named:
            return np.array(named, np.float32)
        if classes < 2 or not all(re.fullmatch(r"|(label_)?\d( stars?)?", name) for name in names):
            raise UserError(
                f"The transformer {self.name} does not classify sentiment: its classes are {names}."
            )
        return np.linspace(-1, 1, classes, dtype=np.float32)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=FILES))
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"The transformer {name} is neither a folder nor a model on the hub: {reason}"
        ) from None
