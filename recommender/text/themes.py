"""Opinion phrases, and the themes that they cluster into."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recommender.text.analysis import ASPECTS, SENTIMENTS, side_of
from recommender.text.arrays import ranges, rows_of
from recommender.text.aspects import Mentions
from recommender.text.expressions import MIXER
from recommender.text.opinions import Opinions
from recommender.text.options import Similarity
from recommender.text.tokens import Positions
from recommender.text.words import Role

LONGEST_SUBJECT = 4  # tokens
LEAST_TEXTS = 3  # that make a theme
MOST_PHRASES = 8_000  # of each sentiment, the commonest; bounds the pairs to compare
NEUTRAL = SENTIMENTS.index("neutral")


@dataclass(frozen=True)
class Phrases:
    """A subject with what is said of it. A dish stands alone, since "fish tacos" is one theme however it
    is praised; any other subject keeps its opinion word, as in "long wait".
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
        """The distinct phrases: `key`, `stems`, `label`, `aspect`, `side`, and how many `texts` hold each."""
        tokens = self.opinions.tokens
        rows = pl.DataFrame({"key": self.keys, "text": tokens.text[self.start]}).with_row_index()
        rows = rows.group_by("key", maintain_order=True).agg(pl.first("index"), texts=pl.n_unique("text"))
        index = rows["index"].to_numpy()
        stems, labels = [], []
        for start, end, opinion in np.c_[self.start, self.end, self.opinion][index].tolist():
            spans = [(start, end)] if opinion < 0 else [(opinion, opinion + 1), (start, end)]
            stems.append(" ".join(tokens.words[n].stem for a, b in spans for n in tokens.word[a:b]))
            if tokens.words[tokens.word[start]].language in ("ar", "zh"):  # the subject comes first
                spans.reverse()
            labels.append(" ".join(tokens.spelled(*span) for span in spans))
        return rows.drop("index").with_columns(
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
    # "Try the ribs, the wait is long" must not blame the ribs: only an opinion in the subject's clause counts.
    in_clause = (opinion >= 0) & (opinions.clause[opinion] == opinions.clause[start])
    side = np.where(in_clause, side_of(mentions.heard.polarity[named]), NEUTRAL)
    words = opinions.found.where(opinions.found.end - opinions.found.start == 1)
    plain = np.zeros(len(opinions.tokens), bool)
    plain[words.start] = ~opinions.negated[words.start] & (opinions.role[words.start - 1] != Role.EXCESS)
    plain[ranges(start, end)] = False
    agrees = np.sign(opinions.valence[opinion]) == side - NEUTRAL
    kept = in_clause & plain[opinion] & agrees & (aspect != ASPECTS.index("food"))
    return Phrases(opinions, start, end, np.where(kept, opinion, -1), aspect, side)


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

        phrases = pl.concat(batch.frame() for batch in batches)
        phrases = phrases.group_by("key", maintain_order=True).agg(
            pl.exclude("texts").first(), pl.sum("texts")
        )
        heads, members = [], []
        for side in range(len(SENTIMENTS)):
            own = phrases.filter(side=side).sort("texts", "key", descending=True).head(MOST_PHRASES)
            clusters = cluster(
                own["stems"].to_list(), similarity, own["texts"].to_numpy().astype(np.intp), least=LEAST_TEXTS
            )
            earlier = sum(map(len, heads))
            members.append(own.with_columns(theme=clusters.labels + earlier).filter(clusters.labels != NOISE))
            heads.append(own[clusters.heads])
        head, member = pl.concat(heads), pl.concat(members).sort("key")
        columns = head["side"], head["aspect"], member["key"], member["theme"]
        return cls(head["label"].to_list(), *(column.to_numpy() for column in columns))

    def assign(self, phrases: Phrases) -> Positions:
        """Each phrase's theme, or -1."""
        rows = rows_of(self.keys, phrases.keys)
        return np.append(self.theme, -1)[rows]
