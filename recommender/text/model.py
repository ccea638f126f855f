"""The text model: everything learnt from a corpus, and the reading of texts with it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from recommender.text.analysis import ANALYSIS, ASPECT_COLUMNS
from recommender.text.arrays import distinct_by_text
from recommender.text.aspects import aspect_expressions, aspect_scores, read_aspects
from recommender.text.contexts import Contexts
from recommender.text.expressions import Expressions
from recommender.text.opinions import Opinions
from recommender.text.options import TextOptions
from recommender.text.quoting import cut_quotations
from recommender.text.saving import load_arrays, save_arrays
from recommender.text.sentiment.bilstm import BiLstm
from recommender.text.sentiment.blend import Blend
from recommender.text.sentiment.linear import Linear
from recommender.text.sentiment.scorer import Batch, read_batches
from recommender.text.themes import Phrases, Themes, read_phrases
from recommender.text.vectors import WordVectors
from recommender.text.wordlists import Listed

LEARNERS = {"linear": Linear, "bilstm": BiLstm}


@dataclass(frozen=True)
class TextModel:
    options: TextOptions
    sentiment: Blend
    languages: list[str] = field(default_factory=lambda: ["en"])  # of the corpus, the commonest first
    vectors: WordVectors = field(default_factory=WordVectors.none)
    aspect_terms: dict[str, Listed] = field(default_factory=dict)  # added by word2vec, by language
    context_terms: dict[str, Listed] = field(default_factory=dict)
    themes: Themes = field(default_factory=Themes.none)

    @classmethod
    def untrained(cls, options: TextOptions) -> Self:
        return cls(options, Blend.untrained(options))

    @classmethod
    def fit(cls, reviews: pl.DataFrame, options: TextOptions) -> "TextModel":
        """Learns from the columns `text` and, where it has values, `rating`."""
        from recommender.text.fitting import fit_text_model

        return fit_text_model(reviews, options)

    @cached_property
    def contexts(self) -> Contexts:
        return Contexts(self.options, self.context_terms)

    @cached_property
    def _aspects(self) -> Expressions:
        return aspect_expressions(self.aspect_terms)

    def read(self, texts: Iterable[str | None]) -> Iterable[Batch]:
        return read_batches(texts, self.languages[0])

    def phrases(self, opinions: Opinions) -> Phrases:
        return read_phrases(opinions, read_aspects(opinions, self._aspects))

    def analyse(self, texts: Iterable[str | None]) -> pl.DataFrame:
        """A row of `ANALYSIS` for each text, which depends on that text alone."""
        return pl.concat(map(self._analyse, self.read(texts)))

    def _analyse(self, batch: Batch) -> pl.DataFrame:
        opinions, tokens = batch.opinions, batch.opinions.tokens
        scores = np.tanh(self.sentiment.logits(batch) / 2)
        mentions = read_aspects(opinions, self._aspects)
        aspects = aspect_scores(opinions, mentions, scores)
        phrases = read_phrases(opinions, mentions)
        theme = self.themes.assign(phrases)
        columns = {
            "language": [language or None for language in tokens.languages],
            "score": scores,
            **dict(zip(ASPECT_COLUMNS, aspects.T, strict=True)),
            **self._subjects(opinions),
            "themes": distinct_by_text(
                tokens.text[phrases.start[theme >= 0]], theme[theme >= 0], tokens.texts
            ),
        }
        return pl.DataFrame(columns).cast(pl.Schema(ANALYSIS)).fill_nan(None)

    def subjects(self, texts: Iterable[str | None]) -> pl.DataFrame:
        """Only the contexts and terms, for texts that pass no judgement, such as names and tags."""
        return pl.concat(pl.DataFrame(self._subjects(batch.opinions)) for batch in self.read(texts))

    def _subjects(self, opinions: Opinions) -> dict[str, pl.Series]:
        tokens, asserted = opinions.tokens, opinions.asserted
        terms = distinct_by_text(tokens.text[asserted], tokens.term[asserted], tokens.texts)
        return {**self.contexts.columns(tokens, self.contexts.read(opinions)), "terms": terms}

    def quotes(self, texts: Sequence[str], topics: Sequence[str]) -> list[str | None]:
        """Each text's sentence that best bears out its topic from `VenueProfiles`; None where none does."""
        return cut_quotations(self, texts, topics)

    def quote(self, text: str, topic: str) -> str | None:
        return self.quotes([text], [topic])[0]

    def save(self, folder: Path) -> None:
        learnt = {name: scorer for name, scorer in self.sentiment.scorers.items() if name in LEARNERS}
        save_arrays(folder / "text.safetensors", {"vectors": self.vectors, "themes": self.themes, **learnt})
        described = {
            "options": self.options.model_dump(mode="json"),
            "languages": self.languages,
            "weights": self.sentiment.weights,
            "aspect_terms": self.aspect_terms,
            "context_terms": self.context_terms,
            "themes": self.themes.labels,
        }
        (folder / "text.json").write_text(json.dumps(described, ensure_ascii=False, indent=1), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = load_arrays(folder / "text.safetensors")
        described = json.loads((folder / "text.json").read_text("utf-8"))
        options = TextOptions.model_validate(described["options"])
        learnt = {name: learner(**parts[name]) for name, learner in LEARNERS.items() if name in parts}
        return cls(
            options,
            Blend({**Blend.untrained(options).scorers, **learnt}, described["weights"]),
            described["languages"],
            WordVectors(**parts["vectors"]),
            described["aspect_terms"],
            described["context_terms"],
            Themes(described["themes"], **parts["themes"]),
        )
