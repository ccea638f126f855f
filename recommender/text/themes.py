"""Opinion phrases, and the themes that they cluster into."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recommender.text.analysis import ASPECTS, SENTIMENTS
from recommender.text.arrays import ranges, rows_of
from recommender.text.aspects import Mentions
from recommender.text.expressions import MIXER
from recommender.text.opinions import Opinions
from recommender.text.options import Similarity
from recommender.text.tokens import Positions
from recommender.text.words import Role

LONGEST_SUBJECT = 4  # tokens
LEAST_POLARITY = 0.45  # of praise or a complaint; a mere hint is neutral
LEAST_TEXTS = 3  # that make a theme
MOST_PHRASES = 8_000  # of each sentiment, the commonest; bounds the pairs to compare
NEUTRAL = SENTIMENTS.index("neutral")


@dataclass(frozen=True)
class Phrases:
    """A subject with what is said of it. It keeps a word that describes it, as in "long wait", but not one
    that only judges it: "great service" and "good service" are one phrase. A dish always stands alone.
    """

    opinions: Opinions
    start: Positions  # of the subject
    end: Positions
    opinion: Positions  # of the opinion word that belongs to the phrase, or -1
    aspect: Positions
    side: Positions  # place in `SENTIMENTS`

    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        """Equal for phrases with the same stems and side, in any batch."""
        term = self.opinions.tokens.term.astype(np.uint64)
        keys = self.side.astype(np.uint64) * np.uint64(MIXER) + term[self.opinion] * (self.opinion >= 0)
        for offset in range(LONGEST_SUBJECT):
            within = self.start + offset < self.end
            keys[within] = keys[within] * np.uint64(MIXER) + term[self.start[within] + offset]
        return keys

    def frame(self) -> pl.DataFrame:
        """Each wording of each phrase, and how many `texts` hold it."""
        tokens = self.opinions.tokens
        leads = self.opinion == self.start - 1
        rows = pl.DataFrame(
            {
                "key": self.keys,
                "leads": leads,
                "last": tokens.word[self.end - 1],
                "text": tokens.text[self.start],
            }
        )
        alike = rows.with_row_index().group_by("key", "leads", "last", maintain_order=True)
        wordings = alike.agg(pl.first("index"), texts=pl.n_unique("text"))
        index = wordings["index"].to_numpy()
        stems, labels = [], []
        for start, end, opinion in np.c_[self.start, self.end, self.opinion][index].tolist():
            spans = [(start, end)] if opinion < 0 else [(opinion, opinion + 1), (start, end)]
            stems.append(" ".join(tokens.words[n].stem for a, b in spans for n in tokens.word[a:b]))
            labels.append(" ".join(tokens.spelled(*span) for span in sorted(spans)))
        return wordings.drop("index", "last").with_columns(
            stems=pl.Series(stems, dtype=pl.String),
            label=pl.Series(labels, dtype=pl.String),
            aspect=self.aspect[index],
            side=self.side[index],
        )


def read_phrases(opinions: Opinions, mentions: Mentions) -> Phrases:
    named = np.flatnonzero(mentions.is_name & (opinions.tokens.role[mentions.found.start] == Role.CONTENT))
    start, end = mentions.found.start[named], mentions.found.end[named]
    # Adjacent names are one subject, whose last word says what it is: "fish tacos", "pizza prices".
    joined = np.append(start[1:] <= end[:-1], False)[: len(named)]
    named, end, start = named[~joined], end[~joined], start[~np.roll(joined, 1)]
    start = np.maximum(start, end - LONGEST_SUBJECT)

    opinion, aspect = mentions.heard.opinion[named], mentions.aspect[named]
    # Only an opinion in the subject's clause counts: "had the ribs, the wait is long" blames no ribs.
    clause = _clauses(opinions, start, end)
    in_clause = (opinion >= 0) & (clause[opinion] == clause[start])
    polarity = mentions.heard.polarity[named]
    side = NEUTRAL + np.sign(polarity).astype(np.intp) * (in_clause & (np.abs(polarity) > LEAST_POLARITY))
    describes = opinions.lone & (mentions.qualities | opinions.descriptive)
    describes[ranges(start, end)] = False
    agrees = np.sign(opinions.valence[opinion]) == side - NEUTRAL
    kept = in_clause & describes[opinion] & agrees & (aspect != ASPECTS.index("food"))
    return Phrases(opinions, start, end, np.where(kept, opinion, -1), aspect, side)


def _clauses(opinions: Opinions, start: Positions, end: Positions) -> Positions:
    """Subjects joined by "and" share a clause: "great pizza and wings" praises both."""
    breaks = opinions.role >= Role.JOINER
    between = end[:-1][start[1:] == end[:-1] + 1]
    breaks[between] &= opinions.role[between] != Role.JOINER
    return np.cumsum(breaks, dtype=np.intp)


@dataclass(frozen=True)
class Themes:
    """The themes of a corpus, and the phrases that belong to each."""

    labels: list[str]
    sides: Positions  # of each theme, as a place in `SENTIMENTS`
    aspects: Positions
    keys: NDArray[np.uint64]  # of the phrases, sorted
    theme: Positions  # of each key

    @classmethod
    def none(cls) -> Self:
        nothing = np.zeros(0, np.intp)
        return cls([], nothing, nothing, np.zeros(0, np.uint64), nothing)

    @classmethod
    def fit(cls, batches: Iterable[Phrases], similarity: Similarity) -> Self:
        """Clusters the negative, neutral and positive phrases apart, so that no theme mixes them."""
        from recommender.text.clustering import NOISE, cluster

        # A phrase is labelled by its commonest wording, "slow service" going before "service slow".
        wordings = pl.concat(batch.frame() for batch in batches)
        wordings = wordings.sort("leads", pl.sum("texts").over("key", "label"), "label", descending=True)
        phrases = wordings.group_by("key").agg(pl.exclude("texts").first(), pl.sum("texts"))
        heads: list[pl.DataFrame] = []
        members = []
        for side in range(len(SENTIMENTS)):
            own = phrases.filter(side=side).sort("texts", "key", descending=True).head(MOST_PHRASES)
            clusters = cluster(
                own["stems"].to_list(), similarity, own["texts"].to_numpy().astype(np.intp), least=LEAST_TEXTS
            )
            earlier = sum(len(head) for head in heads)
            members.append(own.with_columns(theme=clusters.labels + earlier).filter(clusters.labels != NOISE))
            heads.append(own[clusters.heads])
        head, member = pl.concat(heads), pl.concat(members).sort("key")
        columns = head["side"], head["aspect"], member["key"], member["theme"]
        return cls(head["label"].to_list(), *(column.to_numpy() for column in columns))

    def assign(self, phrases: Phrases) -> Positions:
        """Each phrase's theme, or -1."""
        rows = rows_of(self.keys, phrases.keys)
        return np.append(self.theme, -1)[rows]
