"""Cuts out of a review the sentence that bears out a theme, a context or a term."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from recommender.text.arrays import Positions
from recommender.text.opinions import Opinions, read_opinions
from recommender.text.spelling import sentences_of
from recommender.text.themes import NEUTRAL
from recommender.text.tokens import tokenise

if TYPE_CHECKING:
    from recommender.text.model import TextModel

LONGEST = 240  # characters; a longer sentence is quoted in part


def cut_quotations(model: "TextModel", texts: Sequence[str], topics: Sequence[str]) -> list[str | None]:
    passages = [_passages(text) for text in texts]
    owner = np.repeat(np.arange(len(texts)), [len(own) for own in passages]).astype(np.intp)
    flat = [passage for own in passages for passage in own]
    languages = tokenise(texts, model.languages[0]).languages
    opinions = read_opinions(tokenise(flat, languages=[languages[text] for text in owner]))
    logits = opinions.logits()
    mentions = {
        kind: _mentions(model, opinions, kind) for kind in {topic.partition(":")[0] for topic in topics}
    }

    quotations: list[str | None] = []
    for text, topic in enumerate(topics):
        kind, _, name = topic.partition(":")
        subject = model.contexts.names.index(name) if kind == "context" else int(name)
        at, subjects = mentions[kind]
        bearing = opinions.tokens.text[at[subjects == subject]]
        bearing = bearing[owner[bearing] == text]
        leaning = model.themes.sides[subject] - NEUTRAL if kind == "theme" else 1
        quotations.append(flat[bearing[np.argmax(leaning * logits[bearing])]] if len(bearing) else None)
    return quotations


def _mentions(model: "TextModel", opinions: Opinions, kind: str) -> tuple[Positions, Positions]:
    """Where the topics of a kind stand, and which each is."""
    if kind == "theme":
        phrases = model.phrases(opinions)
        return phrases.start, model.themes.assign(phrases)
    if kind == "context":
        contexts = model.contexts.read(opinions)
        return contexts.found.start[~contexts.against], contexts.found.label[~contexts.against]
    at = np.flatnonzero(opinions.asserted)
    return at, opinions.tokens.term[at].astype(np.intp)


def _passages(text: str) -> list[str]:
    passages = []
    for sentence in sentences_of(text):
        sentence = " ".join(sentence.split())
        parts = [sentence] if len(sentence) <= LONGEST else textwrap.wrap(sentence, LONGEST - 2)
        passages += "…\n…".join(parts).split("\n")
    return passages
