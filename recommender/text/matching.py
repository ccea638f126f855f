"""Finds the venues whose reviews, names and tags bear out a query."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from recommender.text.model import TextModel
from recommender.text.tally import NO_REVIEW, Tally
from recommender.text.tokens import Floats, Tokens, tokenise
from recommender.text.wordlists import read_lists
from recommender.text.words import Role, read_word

FLOOR = 0.06  # what a wish that a venue does not meet leaves of it, so that meeting every wish matters
WORD_OF_CONTEXT = 0.25  # weight of "pepperoni" beside the context "pizza" that it names
FILLER = 0.05  # weight of "good" and "place" beside a telling word


@dataclass(frozen=True)
class Evidence:
    label: str  # the context, or the query's own word
    count: int  # of reviews; 0 where only the venue's name, categories or tags say so
    review_id: str | None
    topic: str  # for `TextModel.quote`


@dataclass(frozen=True)
class _Wish:
    label: str
    topic: str
    tally: Tally
    subject: int
    weight: float
    unwanted: bool


@dataclass(frozen=True)
class Match:
    relevance: Floats  # of each venue, up to 1; 0 where nothing matched
    _wishes: list[_Wish]
    _review_ids: pl.Series

    def evidence(self, row: int) -> list[Evidence]:
        """What a venue matched, the weightiest first. A context stands for the words that named it."""
        found = []
        for wish in self._wishes:
            cell = wish.tally.cell(wish.subject, row)
            if cell is not None and wish.tally.strength[cell] > 0 and not wish.unwanted:
                quoted = int(wish.tally.quoted[cell])
                review_id = None if quoted == NO_REVIEW else self._review_ids[quoted]
                found.append((wish, Evidence(wish.label, int(wish.tally.count[cell]), review_id, wish.topic)))
        main = [evidence for wish, evidence in found if wish.weight > WORD_OF_CONTEXT]
        return main or [evidence for _, evidence in found]


def match_query(
    query: str, model: TextModel, terms: Tally, contexts: Tally, review_ids: pl.Series, venues: int
) -> Match:
    """Relevance is a weighted geometric mean over the wishes, less whatever the query does not want."""
    wishes = _wishes(tokenise([query], model.languages[0]), model, terms, contexts)
    total, logs, allowed = 0.0, np.zeros(venues, np.float32), np.ones(venues, np.float32)
    met = np.zeros(venues, bool)
    heaviest = max((wish.weight for wish in wishes if not wish.unwanted), default=0)
    for wish in wishes:
        strengths = wish.tally.strengths(wish.subject, venues).clip(0)
        if wish.unwanted:
            allowed *= (1 - strengths) ** 2
        else:
            total += wish.weight
            logs += wish.weight * np.log1p(strengths / FLOOR)
            met |= (strengths > 0) & (wish.weight > FILLER or wish.weight == heaviest)
    wanted = FLOOR * np.expm1(logs / total) * met if total else np.float32(bool(wishes))
    return Match((wanted * allowed).astype(np.float32), wishes, review_ids)


def _wishes(tokens: Tokens, model: TextModel, terms: Tally, contexts: Tally) -> list[_Wish]:
    found = model.contexts.find(tokens)
    named = found.covered(tokens)
    unwanted = _unwanted(tokens, named)
    wishes = {}
    for start, number in zip(found.start.tolist(), found.label.tolist(), strict=True):
        name = model.contexts.names[number]
        wishes[f"context:{name}"] = _Wish(name, f"context:{name}", contexts, number, 1.0, unwanted[start])
    for at in np.flatnonzero(tokens.role == Role.CONTENT).tolist():
        word = tokens.words[tokens.word[at]]
        # A query is too short to tell its language, so it is stemmed in each language of the reviews.
        stemmed = [word.term, *(read_word(word.form, language).term for language in model.languages)]
        term = max(stemmed, key=terms.spread)
        if named[at]:
            weight = WORD_OF_CONTEXT
        elif word.term in _fillers(word.language):
            weight = FILLER
        else:
            weight = 1.0
        if not (unwanted[at] and weight < 1):
            wishes.setdefault(
                f"term:{term}", _Wish(word.form, f"term:{term}", terms, term, weight, unwanted[at])
            )
    return sorted(wishes.values(), key=lambda wish: -wish.weight)


def _unwanted(tokens: Tokens, named: np.ndarray) -> list[bool]:
    """What follows a negator, as in "no seafood", unless that is part of a context, as in "not expensive"."""
    unwanted, negating = [], False
    for at, role in enumerate(tokens.role.tolist()):
        if role == Role.NEGATOR:
            negating = not named[at]
        elif role >= Role.JOINER or (role == Role.STOP and at and tokens.role[at - 1] == Role.CONTENT):
            negating = False
        unwanted.append(negating)
    return unwanted


@cache
def _fillers(language: str) -> set[int]:
    return {read_word(form, language).term for form in read_lists("fillers").get(language, ())}
