"""Quotes from the store's own text, so a review that has been removed, flagged or reworded is not quoted."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import sqlalchemy as sa

from recommender.text.model import TextModel
from venuedata.progress import tracked
from venuerank.results import Quotation
from venuerank.store.live import quotable

SPANS_FILE = "spans.parquet"
SPANS = {
    "checksum": pl.UInt32,
    "topic": pl.String,
    "start": pl.Int32,
    "end": pl.Int32,
    "cut_before": pl.Boolean,
    "cut_after": pl.Boolean,
}
REMEMBERED_SPANS = 200_000
PASSAGES_AT_ONCE = 1000
ELLIPSIS = "…"

Passage = tuple[str | None, str]  # a review's id and the topic of one of its sentences
Span = tuple[
    int, int, bool, bool
]  # where the words are in the text, and which ends of their sentence are cut


class Quoter:
    """Finding a topic's sentence takes longer than ranking does, so its place in each wording is remembered.

    A release brings the places of the quotations that need no query; they hold no text and no ids.
    """

    def __init__(self, model: TextModel, saved: Path | None = None) -> None:
        self._model = model
        rows = pl.read_parquet(saved, glob=False).iter_rows() if saved and saved.exists() else ()
        self._published: dict[tuple[int, str], Span] = {row[:2]: row[2:] for row in rows}
        self._spans = dict(self._published)

    def quote(self, connection: sa.Connection, passages: set[Passage]) -> dict[Passage, Quotation]:
        wordings = quotable(connection, {review_id for review_id, _ in passages if review_id})
        stored = [(id_, topic) for id_, topic in passages if id_ is not None and id_ in wordings]
        sentences = self._sentences([(wordings[id_].text, topic) for id_, topic in stored])
        return {
            (id_, topic): Quotation(id_, sentence, wordings[id_].url)
            for (id_, topic), sentence in zip(stored, sentences, strict=True)
            if sentence
        }

    def prepare(self, connection: sa.Connection, passages: Sequence[Passage]) -> pl.DataFrame:
        """The `SPANS` of the passages, to save as `SPANS_FILE`."""
        for first in tracked(range(0, len(passages), PASSAGES_AT_ONCE), "Thousands of quotations found"):
            self.quote(connection, set(passages[first : first + PASSAGES_AT_ONCE]))
        return pl.DataFrame(sorted((*key, *span) for key, span in self._spans.items()), SPANS, orient="row")

    def _sentences(self, wanted: list[tuple[str, str]]) -> list[str]:
        if len(self._spans) > len(self._published) + REMEMBERED_SPANS:
            self._spans = dict(self._published)
        known = self._spans  # another thread may start afresh meanwhile
        keys = [(zlib.crc32(text.encode()), topic) for text, topic in wanted]
        if new := {key: text for key, (text, _) in zip(keys, wanted, strict=True) if key not in known}:
            found = self._model.quotes(list(new.values()), [topic for _, topic in new])
            known.update(zip(new, map(_span, new.values(), (words or "" for words in found)), strict=True))
        return [_sentence(text, *known[key]) for key, (text, _) in zip(keys, wanted, strict=True)]


def _span(text: str, sentence: str) -> Span:
    """In the text with single spaces; empty where there is no sentence."""
    quoted = sentence.strip(ELLIPSIS)
    start = " ".join(text.split()).find(quoted)
    if not quoted or start < 0:
        return 0, 0, False, False
    return start, start + len(quoted), sentence.startswith(ELLIPSIS), sentence.endswith(ELLIPSIS)


def _sentence(text: str, start: int, end: int, cut_before: bool, cut_after: bool) -> str:
    return ELLIPSIS * cut_before + " ".join(text.split())[start:end] + ELLIPSIS * cut_after
