"""Finds what a text speaks of, and gives each mention the opinion that stands nearest to it."""

from dataclasses import dataclass

import numpy as np

from recommender.text.analysis import ASPECTS
from recommender.text.expressions import Expressions, Found
from recommender.text.opinions import Opinions
from recommender.text.tokens import Floats, Mask, Positions
from recommender.text.wordlists import Listed, read_lists
from recommender.text.words import Role

# A word names an aspect ("waiter") or, as a quality, implies it ("rude"). Some only look as if they did.
KINDS = (*ASPECTS, *(f"{aspect} quality" for aspect in ASPECTS), "unrelated")

NEIGHBOURS = 3  # opinions heard on each side of a mention
FADING = 2.5  # distance over which an opinion's weight falls to 1/e of itself
CLEAR = 2.0  # a weaker valence than this gives way to a clear one further off
OFF_TOPIC = 6.0  # added to the distance of an opinion about another aspect, as "rude" is from "soup"
ELSEWHERE = 0.4  # share of the text's score that a mention takes when its own sentence holds no opinion

# How far each kind of token sets the words on its two sides apart.
_LENGTHS = np.full(len(Role), 0.5)
_LENGTHS[[Role.CONTENT, Role.JOINER, Role.PAUSE, Role.CONCESSION, Role.CONTRAST]] = 1, 4, 5, 10, 12


def aspect_expressions(learnt: dict[str, Listed]) -> Expressions:
    """The seed terms and those that word2vec added, by language."""

    def entries(language: str) -> list[tuple[str, int]]:
        sources = read_lists(f"aspects/{language or 'symbols'}"), learnt.get(language, {})
        return [
            (term, KINDS.index(kind)) for lists in sources for kind, terms in lists.items() for term in terms
        ]

    return Expressions(entries)


@dataclass(frozen=True)
class Heard:
    """What is said of some mentions within their own sentences."""

    polarity: Floats  # -1 to 1; 0 where the sentence holds no opinion
    opinion: Positions  # of the opinion that counts most, or -1


@dataclass(frozen=True)
class Mentions:
    found: Found
    aspect: Positions
    is_name: Mask
    qualities: Mask  # over the tokens
    heard: Heard


def read_aspects(opinions: Opinions, expressions: Expressions) -> Mentions:
    found = expressions.find(opinions.tokens)
    found = found.where(found.label != KINDS.index("unrelated"))
    aspect, is_name = found.label % len(ASPECTS), found.label < len(ASPECTS)
    about = np.zeros(len(opinions.tokens), np.intp)
    np.bitwise_or.at(about, found.start[~is_name], _TOPICS[aspect[~is_name]])
    return Mentions(found, aspect, is_name, about != 0, hear(opinions, found, _TOPICS[aspect], about))


# One bit for each aspect; service and staff share theirs, since "rude" is said of both.
_TOPICS = np.array([1 << ASPECTS.index(aspect.replace("staff", "service")) for aspect in ASPECTS])


def hear(
    opinions: Opinions, found: Found, topic: Positions | None = None, about: Positions | None = None
) -> Heard:
    """Averages the opinions around each mention, the nearest counting most.

    `topic` holds the bits of each mention's aspect, and `about` those of the aspects that each token implies.
    """
    at, sentence = opinions.at, opinions.tokens.sentence
    if not len(at):
        return Heard(np.zeros(len(found.start), np.float32), np.full(len(found.start), -1))
    place = np.cumsum(_LENGTHS[opinions.role])
    start, last = found.start[:, None], found.end[:, None] - 1
    around = np.searchsorted(at, start) + np.arange(-NEIGHBOURS, NEIGHBOURS)
    near = at[around.clip(0, len(at) - 1)]
    distance = np.maximum(place[start] - place[near], place[near] - place[last]).clip(0)
    if topic is not None and about is not None:
        distance += OFF_TOPIC * ((about[near] != 0) & (about[near] & topic[:, None] == 0))
    audible = (around >= 0) & (around < len(at)) & (sentence[near] == sentence[start])
    distance = np.where(audible, distance, 1e9)
    weight = np.exp((distance.min(axis=1, keepdims=True) - distance) / FADING) * audible
    weight *= np.minimum(np.abs(opinions.valence[near]) / CLEAR, 1) ** 2
    valence = (weight * opinions.valence[near]).sum(axis=1) / weight.sum(axis=1).clip(1e-9)
    nearest = np.take_along_axis(near, weight.argmax(axis=1, keepdims=True), axis=1)[:, 0]
    return Heard(np.tanh(valence / 2).astype(np.float32), np.where(audible.any(axis=1), nearest, -1))


def aspect_scores(opinions: Opinions, mentions: Mentions, scores: Floats) -> Floats:
    """Texts by aspects: the mean polarity of the mentions, or NaN where there is none."""
    tokens = opinions.tokens
    cell, cells = (
        tokens.text[mentions.found.start] * len(ASPECTS) + mentions.aspect,
        tokens.texts * len(ASPECTS),
    )
    judged = np.bincount(cell, mentions.heard.opinion >= 0, cells)
    said = np.bincount(cell, mentions.heard.polarity, cells) / judged.clip(1)
    said = np.where(judged > 0, said, np.repeat(scores, len(ASPECTS)) * ELSEWHERE)
    mentioned = np.bincount(cell, minlength=cells) > 0
    return np.where(mentioned, said, np.nan).astype(np.float32).reshape(-1, len(ASPECTS))
