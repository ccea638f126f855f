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

# The weights of wishes. A context or a word weighs 1, except for:
DISH = 2.0
PARTICULAR_DISH = 3.0  # "oysters" beside the context "seafood" that it calls up
EVERYDAY = {"lunch": 0.5, "dinner": 0.5}
# Lighter wishes than those only put in order the venues that meet the others.
CONTEXT_WORD = 0.45  # "rooftop" beside "outdoor"
CONTEXT_NAME = 0.25  # the word "brunch" beside the context
FILLER = 0.05  # "good", "place"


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
    cells: slice
    weight: float
    unwanted: bool

    def strengths(self, venues: int) -> Floats:
        strengths = np.zeros(venues, np.float32)
        strengths[self.tally.venue[self.cells]] = self.tally.strength[self.cells].clip(0)
        return strengths


@dataclass(frozen=True)
class Match:
    relevance: Floats  # of each venue, up to 1; 0 where nothing matched
    _wishes: list[_Wish]
    _review_ids: pl.Series

    def evidence(self, row: int) -> list[Evidence]:
        """What a venue matched, the weightiest first."""
        found = []
        for wish in self._wishes:
            tally = wish.tally
            cell = wish.cells.start + tally.venue[wish.cells].searchsorted(np.int32(row))
            if cell < wish.cells.stop and tally.venue[cell] == row and tally.strength[cell] > 0:
                quoted = int(tally.quoted[cell])
                review_id = None if quoted == NO_REVIEW else self._review_ids[quoted]
                found.append(Evidence(wish.label, int(tally.count[cell]), review_id, wish.topic))
        return found


def match_query(
    query: str, model: TextModel, terms: Tally, contexts: Tally, review_ids: pl.Series, venues: int
) -> Match:
    """Relevance is a weighted geometric mean over the wishes, less whatever the query does not want."""
    wishes = _wishes(tokenise([query], model.languages[0]), model, terms, contexts)
    wanted = [wish for wish in wishes if not wish.unwanted]
    main = [wish for wish in wanted if wish.weight > CONTEXT_WORD] or wanted
    relevance = np.full(venues, bool(wishes), np.float32)
    if wanted:
        logs = [np.log1p(wish.strengths(venues) / FLOOR) for wish in wanted]
        mean = np.average(logs, axis=0, weights=[wish.weight for wish in wanted]) if venues else 0
        relevance *= FLOOR * np.expm1(mean) * _qualifying(main, venues)
    for wish in wishes:
        if wish.unwanted:
            relevance *= (1 - wish.strengths(venues)) ** 2
    return Match(relevance, main, review_ids)


def _qualifying(wishes: list[_Wish], venues: int) -> Mask:
    """The venues that meet one of the weightiest wishes that any venue meets: cheap pizza must be pizza."""
    met, needed = np.zeros(venues, bool), 0.0
    for wish in wishes:
        if wish.weight >= needed:
            met |= wish.strengths(venues) > 0
            needed = min(wish.weight, DISH) if met.any() else 0
    return met


def _wishes(tokens: Tokens, model: TextModel, terms: Tally, contexts: Tally) -> list[_Wish]:
    """The weightiest first."""
    found = model.contexts.find(tokens)
    unwanted = _unwanted(tokens, found.covered(tokens))
    wishes, context_at = {}, {}
    for start, end, number in np.c_[found.start, found.end, found.label].tolist():
        name = model.contexts.names[number]
        topic = f"context:{name}"
        weight = DISH if name in built_in_contexts()["dish"] else EVERYDAY.get(name, 1.0)
        wishes[topic] = _Wish(name, topic, contexts, contexts.cells(number), weight, unwanted[start])
        context_at.update(dict.fromkeys(range(start, end), name))
    for at in np.flatnonzero(tokens.role == Role.CONTENT).tolist():
        word = tokens.words[tokens.word[at]]
        # A query is too short to tell its language, so it is stemmed in each language of the reviews.
        stemmed = [word.term, *(read_word(word.form, language).term for language in model.languages)]
        term = max(stemmed, key=terms.spread)
        weight, topic = _weight(word, context_at.get(at)), f"term:{term}"
        wishes.setdefault(topic, _Wish(word.form, topic, terms, terms.cells(term), weight, unwanted[at]))
    kept = (wish for wish in wishes.values() if wish.weight > CONTEXT_WORD or not wish.unwanted)
    return sorted(kept, key=lambda wish: -wish.weight)


def _weight(word: Word, context: str | None) -> float:
    if word.term in _fillers(word.language):
        return FILLER
    if context is None:
        return 1.0
    if word.term in {read_word(form, "en").term for form in context.split()}:
        return CONTEXT_NAME
    is_dish = context in built_in_contexts()["dish"]
    # In other languages the word may be no more than the context's name.
    return PARTICULAR_DISH if is_dish and word.language == "en" else CONTEXT_WORD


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
