"""Fits a text model on a bounded sample of a corpus."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from recommender.text.analysis import ASPECTS
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.sentiment.blend import Blend
from recommender.text.sentiment.scorer import polar
from recommender.text.themes import Themes
from recommender.text.tokens import Tokens, tokenise
from recommender.text.vectors import WordVectors
from recommender.text.widening import Neighbourhood
from recommender.text.wordlists import listed_words, read_lists

SAMPLE_TEXTS = 60_000
SAMPLE_BYTES = 24_000_000
LONGEST_LESSON = 10_000  # characters of a text that are learnt from
LANGUAGE_SHARE = 0.02  # of the texts, to count as a language of the corpus

log = logging.getLogger(__name__)


def fit_text_model(reviews: pl.DataFrame, options: TextOptions) -> TextModel:
    model = TextModel.untrained(options)
    reviews = reviews.filter(pl.col("text").str.strip_chars() != "")
    reviews = reviews.with_columns(pl.col("text").str.head(LONGEST_LESSON))
    if reviews.is_empty():
        return model
    texts = _sample(reviews)["text"]
    log.info("learning words and themes from %s reviews", f"{len(texts):,}")
    model = replace(model, languages=_languages(texts.head(5_000).to_list()))
    batches = [batch.opinions for batch in model.read(texts)]
    tokens = [opinions.tokens for opinions in batches]
    model = _widened(replace(model, vectors=WordVectors.fit(tokens)), tokens)
    model = replace(model, themes=Themes.fit(map(model.phrases, batches), options.similarity))
    del batches, tokens

    if "rating" not in reviews.columns:
        return model
    rated = _sample(reviews.filter(polar(pl.col("rating")).is_not_null()))
    positive = rated.select(polar(pl.col("rating"))).to_series().to_numpy().astype(bool)
    return replace(
        model, sentiment=Blend.fit(list(model.read(rated["text"])), positive, options, model.vectors)
    )


def _sample(reviews: pl.DataFrame) -> pl.DataFrame:
    """Each text once, so that copies teach nothing and cannot sit on both sides of a validation."""
    reviews = reviews.unique("text", keep="first", maintain_order=True)
    reviews = reviews[np.random.default_rng(0).permutation(len(reviews))[:SAMPLE_TEXTS]]
    return reviews.filter(pl.col("text").str.len_bytes().cum_sum() <= SAMPLE_BYTES)


def _languages(texts: list[str]) -> list[str]:
    """Texts too short to tell would all count as English, so the longer half decides the order."""
    longer = sorted(texts, key=len)[len(texts) // 2 :]
    counts = Counter(filter(None, tokenise(longer).languages)).most_common()
    return [language for language, count in counts if count >= LANGUAGE_SHARE * len(longer)] or ["en"]


def _widened(model: TextModel, tokens: Sequence[Tokens]) -> TextModel:
    aspect_terms, context_terms = {}, {}
    for language in model.languages:
        words, known = Neighbourhood(language, tokens, model.vectors), listed_words(language)
        aspects = read_lists(f"aspects/{language}")
        seeds = {name: aspects.get(name, []) + aspects.get(f"{name} quality", []) for name in ASPECTS}
        aspect_terms[language] = words.widen(seeds, known)
        context_terms[language] = words.widen(model.contexts.expressions(language), known)
    return replace(model, aspect_terms=aspect_terms, context_terms=context_terms)
