"""Euclidean user neighbours plus content, reranked by the reviews' TF-IDF-weighted lexicon sentiment."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from recommender.history import History
from recommender.models.scorer import Lesson, Scorer, no_opinion
from recommender.papers.rereading import analysed, rescored
from recommender.ratings.similar import euclidean, nearest
from recommender.ratings.table import Ratings, venue_traits
from recommender.saving import Arrays
from recommender.situation import Situation
from recommender.text.sentiment.scorer import read_batches
from recommender.text.words import Role
from recommender.visits import Floats, Numbers, Visits

NEIGHBOURS = 50
SHORTLIST = 50
LIKED_STARS, DISLIKED_STARS = 4, 1  # for a visit that has none


class SparkHybrid(Scorer):
    """The paper's weights are not known, so each part is scaled to a largest size of 1 and counts alike."""

    name = "spark-hybrid"

    @classmethod
    def learn(cls, history: History, lesson: Lesson) -> Arrays:
        snapshot, _ = analysed(lesson)
        read = rescored(history, snapshot, weighted_sentiments(snapshot.reviews["text"]))
        totals = np.bincount(read.venues, np.nan_to_num(read.sentiments), read.shape[1])
        return {"sentiment": _scaled(totals.astype(float))}

    @cached_property
    def everyone(self) -> Ratings:
        return Ratings.of(replace(self.history, visits=_starred(self.history.visits)))

    @cached_property
    def traits(self) -> sparse.csr_array:
        return venue_traits(self.history.venues)

    def parts(self, situation: Situation) -> dict[str, Floats]:
        """Each part's score for every venue."""
        own = self.everyone.of_visitor(_starred(situation.visits)).by_user[[0]]
        # A known user is their own nearest neighbour, and would drown the others' votes.
        alike = nearest(own, self.everyone.by_venue, euclidean, NEIGHBOURS + 1).toarray()[0]
        if situation.user is not None:
            alike[situation.user] = 0
        parts = {
            "collaborative": self.everyone.by_venue @ alike,
            "content": self.traits @ (own @ self.traits).toarray()[0],
        }
        for scores in parts.values():
            scores[situation.visited] *= situation.revisits
        return {
            **{name: _scaled(scores) for name, scores in parts.items()},
            "sentiment": self.arrays["sentiment"],
        }

    def score(self, situation: Situation, candidates: Numbers) -> Floats:
        parts = self.parts(situation)
        hybrid = parts["collaborative"] + parts["content"]
        if not hybrid.any():
            return parts["sentiment"][candidates] if parts["sentiment"].any() else no_opinion(candidates)
        return reranked(hybrid, parts["sentiment"])[candidates]


def reranked(hybrid: Floats, sentiment: Floats) -> Floats:
    """Sentiment reorders only the shortlist, which stays above the rest since sentiment is at least -1."""
    shortlist, scores = np.argsort(-hybrid, kind="stable")[:SHORTLIST], hybrid.copy()
    scores[shortlist] += 1 + sentiment[shortlist]
    return scores


def weighted_sentiments(texts: pl.Series) -> Floats:
    """For each text, the sum over its terms of lexicon valence times normalised TF-IDF."""
    frames, start = [], 0
    for batch in read_batches(texts):
        tokens, valence = batch.opinions.tokens, batch.opinions.valence
        words = pl.DataFrame({"text": tokens.text + start, "term": tokens.term, "valence": valence})
        words = words.filter((tokens.role == Role.CONTENT) | (valence != 0))
        frames.append(words.group_by("text", "term", maintain_order=True).agg(pl.len(), pl.sum("valence")))
        start += tokens.texts
    terms = pl.concat(frames).with_columns(idf=(len(texts) / pl.len().over("term")).log())
    text, count, valence, idf = (terms[name].to_numpy() for name in ("text", "len", "valence", "idf"))
    lengths = np.sqrt(np.bincount(text, (count * idf) ** 2, len(texts)))
    return np.bincount(text, valence * idf, len(texts)) / np.maximum(lengths, 1e-9)


def _starred(visits: Visits) -> Visits:
    implied = np.where(visits.liked, LIKED_STARS, DISLIKED_STARS)
    return replace(visits, rating=np.where(np.isnan(visits.rating), implied, visits.rating))


def _scaled(scores: Floats) -> Floats:
    return scores / (np.abs(scores).max() or 1)
