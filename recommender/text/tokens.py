"""A batch of texts as flat arrays, one element a token, so that every later stage is array work."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recommender.text.arrays import Positions, ranges
from recommender.text.languages import tell_languages
from recommender.text.spelling import END_OF_TEXT, forms_and_spaces, tidied
from recommender.text.words import Role, Word, read_word

BATCH_CHARACTERS = 4_000_000
BATCH_TEXTS = 10_000

Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Tokens:
    """Every text, even an empty one, ends with a token whose role is `END`."""

    languages: list[str]  # of each text
    words: list[Word]  # the batch's distinct words
    word: Positions  # each token's place in `words`
    text: Positions  # each token's text

    def __len__(self) -> int:
        return len(self.word)

    @property
    def texts(self) -> int:
        return len(self.languages)

    def each(self, quality: Callable[[Word], Any], dtype: DTypeLike) -> NDArray[Any]:
        """A quality of each token, worked out once for each distinct word."""
        return np.fromiter(map(quality, self.words), dtype, len(self.words))[self.word]

    @cached_property
    def role(self) -> NDArray[np.uint8]:
        return self.each(lambda word: word.role, np.uint8)

    @cached_property
    def term(self) -> NDArray[np.uint32]:
        return self.each(lambda word: word.term, np.uint32)

    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        """Of each distinct word."""
        return np.fromiter((word.key for word in self.words), np.uint64, len(self.words))

    @cached_property
    def sentence(self) -> Positions:
        ends = self.role == Role.END
        return np.cumsum(ends) - ends

    @cached_property
    def before(self) -> Positions:
        """How many tokens of its text stand before each token."""
        lengths = np.bincount(self.text)
        return np.arange(len(self)) - np.repeat(np.cumsum(lengths) - lengths, lengths)

    @cached_property
    def after(self) -> Positions:
        return np.bincount(self.text)[self.text] - self.before - 1

    def sum_by_text(self, at: Positions, values: NDArray[Any] | None = None) -> Floats:
        return np.bincount(self.text[at], values, self.texts).astype(np.float32)

    def spelled(self, start: int, end: int) -> str:
        words = [self.words[number] for number in self.word[start:end]]
        return ("" if words[0].language == "zh" else " ").join(word.form for word in words)


def tokenise(texts: Iterable[str | None], usual: str = "en", languages: list[str] | None = None) -> Tokens:
    """`usual` is the language of the texts that are too short to tell; `languages` saves the telling."""
    forms, form, lengths = _split(texts)
    text = np.repeat(np.arange(len(lengths)), lengths)
    languages = languages or tell_languages(forms, form, text, len(lengths), usual)

    codes = sorted(set(languages))
    pair = form * len(codes) + np.searchsorted(codes, languages)[text]
    occurs = np.zeros(len(forms) * len(codes), bool)
    occurs[pair] = True
    number, code = np.divmod(np.flatnonzero(occurs), len(codes))
    words = list(
        map(read_word, map(forms.__getitem__, number.tolist()), map(codes.__getitem__, code.tolist()))
    )
    return Tokens(languages, words, (np.cumsum(occurs) - 1)[pair], text)


def _split(texts: Iterable[str | None]) -> tuple[list[str], Positions, Positions]:
    """The distinct forms, each token's place among them, and each text's length in tokens.

    What stands between two spaces mostly repeats, so the slow search for forms runs once on each such chunk.
    """
    lengths = []

    def split(text: str | None) -> list[str]:
        chunks = f"{tidied(text or '')} {END_OF_TEXT}".split(" ")
        lengths.append(len(chunks))
        return chunks

    chunks, chunk = _numbered(chain.from_iterable(map(split, texts)))
    (_space, *forms), form = _numbered(forms_and_spaces(" ".join(["", *chunks, ""])))
    spaces = np.flatnonzero(form == 0)
    starts, ends = spaces[chunk] + 1, spaces[chunk + 1]
    text_ends = np.cumsum(ends - starts)[np.cumsum(lengths, dtype=np.intp) - 1]
    return forms, form[ranges(starts, ends)] - 1, np.diff(text_ends, prepend=0)


def _numbered(strings: Iterable[str]) -> tuple[list[str], Positions]:
    """The distinct strings in order of appearance, and each string's place among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    number = np.fromiter(map(numbers.__getitem__, strings), np.intp)
    return list(numbers), number


def in_batches(texts: Iterable[str | None]) -> Iterator[list[str]]:
    """At least one batch, each small enough to tokenise in bounded memory."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_TEXTS:
            yield batch
            batch, size = [], 0
        batch.append(text or "")
        size += len(batch[-1])
    yield batch
