"""Finds the venues whose reviews, names and tags bear out a query."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from recommender.text.contexts import built_in_contexts
from recommender.text.model import TextModel
from recommender.text.tally import NO_REVIEW, Tally
from recommender.text.tokens import Floats, Mask, Tokens, tokenise
from recommender.text.wordlists import read_lists
from recommender.text.words import Role, Word, read_word

FLOOR = 0.06  # what a wish that a venue does not meet leaves of it, so that meeting every wish matters
# A wish weighs 1. Beside the context that it calls up, the query's own word weighs:
CONTEXT_NAME = 0.25  # "brunch"
CONTEXT_WORD = 0.6  # "rooftop" beside "outdoor"
DISH = 2.0  # "oysters" beside "seafood"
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
        """What a venue matched, the weightiest first."""
        found = []
        for wish in _deciding(self._wishes):
            cell = wish.tally.cell(wish.subject, row)
            if cell is not None and wish.tally.strength[cell] > 0:
                quoted = int(wish.tally.quoted[cell])
                review_id = None if quoted == NO_REVIEW else self._review_ids[quoted]
                found.append(Evidence(wish.label, int(wish.tally.count[cell]), review_id, wish.topic))
        return found


def _deciding(wishes: list[_Wish]) -> list[_Wish]:
    """A venue must meet one of these. Lighter wishes only order the venues that do."""
    wanted = [wish for wish in wishes if not wish.unwanted]
    return [wish for wish in wanted if wish.weight >= min(1, wanted[0].weight)]


def match_query(
    query: str, model: TextModel, terms: Tally, contexts: Tally, review_ids: pl.Series, venues: int
) -> Match:
    """Relevance is a weighted geometric mean over the wishes, less whatever the query does not want."""
    wishes = _wishes(tokenise([query], model.languages[0]), model, terms, contexts)
    total, logs, allowed = 0.0, np.zeros(venues, np.float32), np.ones(venues, np.float32)
    met, deciding = np.zeros(venues, bool), {wish.topic for wish in _deciding(wishes)}
    for wish in wishes:
        strengths = wish.tally.strengths(wish.subject, venues).clip(0)
        if wish.unwanted:
            allowed *= (1 - strengths) ** 2
        else:
            total += wish.weight
            logs += wish.weight * np.log1p(strengths / FLOOR)
        if wish.topic in deciding:
            met |= strengths > 0
    wanted = FLOOR * np.expm1(logs / total) * met if total else np.float32(bool(wishes))
    return Match((wanted * allowed).astype(np.float32), wishes, review_ids)


def _wishes(tokens: Tokens, model: TextModel, terms: Tally, contexts: Tally) -> list[_Wish]:
    """The weightiest first."""
    found = model.contexts.find(tokens)
    unwanted = _unwanted(tokens, found.covered(tokens))
    wishes, context_at = {}, {}
    for start, end, number in np.c_[found.start, found.end, found.label].tolist():
        name = model.contexts.names[number]
        topic = f"context:{name}"
        wishes[topic] = _Wish(name, topic, contexts, number, 1.0, unwanted[start])
        context_at.update(dict.fromkeys(range(start, end), name))
    for at in np.flatnonzero(tokens.role == Role.CONTENT).tolist():
        word = tokens.words[tokens.word[at]]
        # A query is too short to tell its language, so it is stemmed in each language of the reviews.
        stemmed = [word.term, *(read_word(word.form, language).term for language in model.languages)]
        term = max(stemmed, key=terms.spread)
        weight, topic = _weight(word, context_at.get(at)), f"term:{term}"
        wishes.setdefault(topic, _Wish(word.form, topic, terms, term, weight, unwanted[at]))
    kept = (wish for wish in wishes.values() if wish.weight >= 1 or not wish.unwanted)
    return sorted(kept, key=lambda wish: -wish.weight)


def _weight(word: Word, context: str | None) -> float:
    if word.term in _fillers(word.language):
        return FILLER
    if context is None:
        return 1.0
    if word.term in {read_word(form, "en").term for form in context.split()}:
        return CONTEXT_NAME
    return DISH if context in built_in_contexts()["dish"] and word.language == "en" else CONTEXT_WORD


def _unwanted(tokens: Tokens, in_context: Mask) -> list[bool]:
    """What follows a negator, as in "no seafood", unless both name a context, as "not expensive" does."""
    unwanted, negating = [], False
    for at, role in enumerate(tokens.role.tolist()):
        if role == Role.NEGATOR:
            negating = not in_context[at]
        elif role >= Role.JOINER or (role == Role.STOP and tokens.role[at - 1] == Role.CONTENT):
            negating = False
        unwanted.append(negating)
    return unwanted


@cache
def _fillers(language: str) -> set[int]:
    return {read_word(form, language).term for form in read_lists("fillers").get(language, ())}
