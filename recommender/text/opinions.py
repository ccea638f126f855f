"""The lexicon scorer: finds opinion words and weighs them by the grammar around them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from recommender.text.arrays import ranges
from recommender.text.expressions import Expressions
from recommender.text.tokens import Floats, Mask, Positions, Tokens
from recommender.text.wordlists import LISTS, read_lists
from recommender.text.words import Role, read_word

LEXICON_LANGUAGES = {path.stem for path in (LISTS / "opinions").iterdir()}
TENTHS = 10  # a label is a valence, from -4 to 4, in tenths
VADER_WEIGHT = 0.6  # its words were rated out of context, ours with dining in mind

HINT = 0.3  # a word of less valence only tips the balance
NEGATION_REACH = 3  # content words
NEGATED_PRAISE, NEGATED_BLAME = -0.75, -0.4  # "not great" is nearly "bad"; "not bad" is far from "great"
BARE_NEGATION = -0.7  # reviewers seldom say what did not happen unless they missed it
EXCESS = -1.6  # "too" makes a complaint of any word
DEGREE = {Role.BOOSTER: 1.3, Role.DAMPER: 0.75}
DOUBTED_PRAISE, DOUBTED_BLAME = 0.0, 0.6  # "would be nice" is no praise
BEFORE_CONTRAST, AFTER_CONTRAST, CONCEDED = 0.5, 1.4, 0.5
CLEAR_VERDICT = 4.0  # valence past which more words add only their square root
BLAME = 1.4  # people soften their complaints


def _entries(language: str) -> Iterator[tuple[str, int]]:
    for valence, expressions in read_lists(f"opinions/{language or 'symbols'}").items():
        if isinstance(expressions, list):
            yield from ((expression, round(float(valence) * TENTHS)) for expression in expressions)
    if language == "en":
        for line in (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines():
            word, valence, *_ = line.split("\t")
            # Its plurals and stretched words would pass their valence to others: "nuts" to "nut".
            if (
                word.isalpha()
                and len(word) > 2
                and abs(float(valence)) >= 1
                and read_word(word, "en").base == word
            ):
                yield word, round(float(valence) * VADER_WEIGHT * TENTHS)


_LEXICON = Expressions(_entries, one_label=True)


@dataclass(frozen=True)
class Opinions:
    """Arrays over the tokens. A phrase's valence stands on its first token."""

    tokens: Tokens
    role: NDArray[np.uint8]  # the words of a listed phrase, as in "can't wait", have lost theirs
    clause: Positions
    negated: Mask
    doubted: Mask
    valence: Floats  # after negation, degree and doubt
    lone: Mask  # opinions that mean the same without the words around them
    descriptive: Mask  # opinions whose valence comes from their subject

    @cached_property
    def at(self) -> Positions:
        return np.flatnonzero(self.valence)

    @cached_property
    def weighed(self) -> Floats:
        """Each opinion in `at`, by what it adds to the verdict of its text."""
        role, sentence = self.role, self.tokens.sentence
        contrasts = np.flatnonzero(role == Role.CONTRAST)
        last_contrast = np.full(len(role), -1)
        last_contrast[sentence[contrasts]] = contrasts
        contrast = last_contrast[sentence[self.at]]
        weight = np.where(contrast < 0, 1, np.where(self.at < contrast, BEFORE_CONTRAST, AFTER_CONTRAST))
        weight *= np.where(np.isin(self.clause[self.at], self.clause[role == Role.CONCESSION]), CONCEDED, 1)
        valence = self.valence[self.at]
        return (valence * weight * np.where(valence < 0, BLAME, 1)).astype(np.float32)

    @property
    def asserted(self) -> Mask:
        """The content words that are not negated: "no ramen today" does not speak for ramen."""
        return (self.tokens.role == Role.CONTENT) & ~self.negated

    def logits(self) -> Floats:
        """The log-odds that each text is positive; 0 where it holds no opinion."""
        total = self.tokens.sum_by_text(self.at, self.weighed)
        said = self.tokens.sum_by_text(self.at, np.abs(self.weighed))
        return (total / np.sqrt(1 + said / CLEAR_VERDICT)).astype(np.float32)


def read_opinions(tokens: Tokens) -> Opinions:
    found = _LEXICON.find(tokens)
    role = tokens.role.copy()
    listed = found.where((found.label != 0) | (found.end - found.start > 1))
    inside = ranges(listed.start, listed.end)
    role[inside[role[inside] != Role.END]] = Role.STOP
    role[listed.start[listed.label != 0]] = Role.CONTENT
    valence = np.zeros(len(tokens), np.float32)
    valence[found.start] = found.label / TENTHS
    clause = np.cumsum(role >= Role.JOINER, dtype=np.intp)
    descriptive = _judge_by_subject(tokens, clause, valence)
    _apply_degree(role, valence)

    negated, bare = _negation(role, clause, valence)
    valence[negated] *= np.where(valence[negated] > 0, NEGATED_PRAISE, NEGATED_BLAME)
    has_lexicon = [tokens.words[word].language in LEXICON_LANGUAGES for word in tokens.word[bare].tolist()]
    valence[bare[np.array(has_lexicon, bool)]] = BARE_NEGATION
    doubts = np.flatnonzero(role == Role.DOUBT)
    doubted = np.zeros(len(tokens), bool)
    doubted[ranges(*_to_end_of_clause(doubts, clause))] = True
    valence[doubted] *= np.where(valence[doubted] > 0, DOUBTED_PRAISE, DOUBTED_BLAME)
    lone = (
        ~negated
        & ~found.where(found.end - found.start > 1).covered(tokens)
        & (np.roll(role, 1) != Role.EXCESS)
    )
    return Opinions(tokens, role, clause, negated, doubted, valence, lone, descriptive)


def _to_end_of_clause(at: Positions, clause: Positions) -> tuple[Positions, Positions]:
    """The range after each position, up to the next position or the end of its clause."""
    end = np.searchsorted(clause, clause[at], side="right")
    return at + 1, np.minimum(end, np.append(at[1:] + 1, len(clause))[: len(at)])


def _negation(role: NDArray[np.uint8], clause: Positions, valence: Floats) -> tuple[Mask, Positions]:
    """The tokens that a negator reaches, and the negators that reach no opinion."""
    negators = np.flatnonzero(role == Role.NEGATOR)
    start, end = _to_end_of_clause(negators, clause)
    at, owner = ranges(start, end), np.repeat(np.arange(len(negators)), end - start)
    content = np.cumsum(role[at] == Role.CONTENT)
    before = np.append(0, content)[np.cumsum(end - start) - (end - start)]
    reached = content - before[owner] <= NEGATION_REACH
    negated = np.zeros(len(role), bool)
    negated[at[reached]] = True
    opinions = np.bincount(owner, reached & (np.abs(valence[at]) > HINT), len(negators))
    return negated, negators[opinions == 0]


def _apply_degree(role: NDArray[np.uint8], valence: Floats) -> None:
    for modifier, factor in DEGREE.items():
        valence[np.flatnonzero(role == modifier) + 1] *= factor
    excess = np.flatnonzero(role == Role.EXCESS) + 1
    excess = excess[role[excess] < Role.DOUBT]
    valence[excess] = np.minimum(valence[excess], EXCESS)


def _subject_rules(language: str) -> list[tuple[str, int]]:
    """Labels hold a rule's number and its valence; 0 in place of the valence marks the rule's subjects."""
    rules = read_lists(f"opinions/{language}").get("subjects", {}).values()
    return [
        (expression, number * 100 + 50 + (0 if heading == "of" else round(float(heading) * TENTHS)))
        for number, rule in enumerate(rules)
        for heading, expressions in rule.items()
        for expression in expressions
    ]


_SUBJECT_RULES = Expressions(_subject_rules)


def _judge_by_subject(tokens: Tokens, clause: Positions, valence: Floats) -> Mask:
    """Some words are good or bad only of a subject in their clause: cold soup, cold beer, low prices."""
    found = _SUBJECT_RULES.find(tokens)
    rule, tenths = found.label // 100, found.label % 100 - 50
    place = clause[found.start] * 100 + rule
    applies = (tenths != 0) & np.isin(place, place[tenths == 0])
    valence[found.start[applies]] = tenths[applies] / TENTHS
    return found.where(applies).covered(tokens)
