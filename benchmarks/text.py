"""How fast reviews are read: sentiment beside vaderSentiment, and clustering under each similarity."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import polars as pl

from benchmarks.harness import arguments, measure
from recommender.text.model import TextModel
from recommender.text.options import Similarity, TextOptions
from recommender.text.themes import Themes
from recommender.text.words import read_word
from venuerank.cli.terminal import print_table


def yelp_reviews(shared: Path) -> pl.DataFrame:
    files = sorted((shared / "data/yelp-towns").glob("*/review.json"))
    return pl.concat(pl.read_ndjson(file).select("text", rating="stars") for file in files)


def nyc_tips(shared: Path) -> list[str]:
    tips = (shared / "data/foursquare-nyc-restaurants/dataset_ubicomp2013_tips.txt").read_text("latin-1")
    return [line.split("\t", 2)[2] for line in tips.split("\n") if line]


def sentiment_rows(reviews: pl.DataFrame) -> list[tuple[str, str, str]]:
    """Each scorer reads every review once, from the raw text and with no word remembered."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    texts, vader = reviews["text"].to_list(), SentimentIntensityAnalyzer()
    untrained, trained = TextModel.untrained(TextOptions()), TextModel.fit(reviews, TextOptions())
    scorers: dict[str, Callable[[], object]] = {
        "vaderSentiment": lambda: [vader.polarity_scores(text) for text in texts],
        "lexicon": lambda: untrained.sentiment.score(texts),
        "lexicon and linear model (the default)": lambda: trained.sentiment.score(texts),
        "the whole analysis": lambda: trained.analyse(texts),
    }
    rates = {}
    for name, scorer in scorers.items():
        read_word.cache_clear()
        started = time.process_time()
        scorer()
        rates[name] = len(texts) / (time.process_time() - started)
    return [(name, f"{rate:,.0f}", f"{rate / rates['vaderSentiment']:.1f}") for name, rate in rates.items()]


def cluster_tips(tips: list[str], similarity: Similarity) -> dict[str, int]:
    model = TextModel.untrained(TextOptions())
    themes = Themes.fit((model.phrases(batch.opinions) for batch in model.read(tips)), similarity)
    return {"themes": len(themes.labels), "phrases": len(themes.keys)}


def clustering_row(shared: Path, similarity: str, size: int | None) -> tuple[object, ...]:
    """A whole process, from its imports and the raw tips to the themes."""
    limit = ["--size", str(size)] if size else []
    measured = measure([sys.executable, "-m", "benchmarks.text", shared, "--cluster", similarity, *limit])
    return (
        similarity,
        f"{measured.seconds:.1f}",
        f"{measured.peak_mb:.0f}",
        *json.loads(measured.output).values(),
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--size", type=int, help="read only this many texts")
    parser.add_argument(
        "--cluster", choices=get_args(Similarity), help="only cluster the tips, and print counts"
    )
    asked = parser.parse_args()
    if asked.cluster:
        print(json.dumps(cluster_tips(nyc_tips(asked.shared)[: asked.size], asked.cluster)))
    else:
        print("Clustering the NYC tips (limits: 10 s, 300 MB)")
        clustered = [
            clustering_row(asked.shared, similarity, asked.size) for similarity in get_args(Similarity)
        ]
        print_table(("similarity", "seconds", "peak MB", "themes", "phrases in them"), clustered)
        print("\nScoring the Yelp reviews (must reach: 5 times vaderSentiment)")
        scored = sentiment_rows(yelp_reviews(asked.shared)[: asked.size])
        print_table(("scorer", "reviews a CPU second", "times vaderSentiment"), scored)
