"""Generates corpora of any size with the skew and text lengths of real review sites.

Each review joins sentences of the Yelp towns' reviews that have its number of stars, so words and
sentiment are natural while no two reviews are alike.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from venuedata.times import DAY, day_start

YEARS = 5
VENUES_PER_CITY = 2_000
HOURS = ["Mo-Su 11:00-22:00", "Tu-Su 17:00-23:00", "Mo-Fr 07:00-15:00", "Mo-Su 11:00-02:00", None]
SPARE_WORDS = 200_000  # rare words, such as names and misspellings, which keep a vocabulary growing


@dataclass(frozen=True)
class Corpus:
    venues: Path
    reviews: Path
    next_day: Path  # the reviews of the day after `last_day`
    last_day: date


def write_corpus(shared: Path, folder: Path, reviews: int, last_day: date, seed: int = 0) -> Corpus:
    """Ten reviews a user and fifty a venue on average, and half a percent more on the next day."""
    random = np.random.default_rng(seed)
    venues = _venues(shared, random, reviews // 50)
    added = reviews // 200
    events = _events(random, venues, reviews // 10, reviews + added)
    end = day_start(last_day + timedelta(1), "UTC")
    times = np.r_[
        end - 1 - random.integers(0, YEARS * 365 * DAY, reviews), end + random.integers(0, DAY, added)
    ]
    events = events.with_columns(time=pl.from_epoch(pl.Series(times)).dt.strftime("%Y-%m-%dT%H:%M:%SZ"))

    corpus = Corpus(folder / "venues.csv", folder / "reviews.csv", folder / "next-day.csv", last_day)
    venues.drop("quality").write_csv(corpus.venues)
    sentences, lengths = _sentences(shared)
    for path, part in [(corpus.reviews, events.head(reviews)), (corpus.next_day, events.tail(added))]:
        with path.open("wb") as file:
            for number, batch in enumerate(part.sort("time").iter_slices(50_000)):
                texts = _texts(random, batch["rating"].to_list(), sentences, lengths)
                batch.with_columns(text=pl.Series(texts)).write_csv(file, include_header=number == 0)
    return corpus


def _yelp(shared: Path, table: str, *columns: str) -> pl.DataFrame:
    files = sorted((shared / "data/yelp-towns").glob(f"*/{table}.json"))
    return pl.concat(pl.read_ndjson(file, infer_schema_length=None).select(columns) for file in files)


def _venues(shared: Path, random: np.random.Generator, count: int) -> pl.DataFrame:
    real = _yelp(shared, "business", "name", "categories").drop_nulls()[random.integers(0, 900, count)]
    city = np.arange(count) // VENUES_PER_CITY
    return real.with_columns(
        pl.col("categories").str.replace_all(", ", ";"),
        venue_id=pl.format("v{}", pl.int_range(count)),
        city=pl.format("City {}", pl.Series(city)),
        lat=35 + city % 4 * 2 + random.normal(0, 0.03, count),
        lon=-100 + city // 4 * 3 + random.normal(0, 0.04, count),
        hours=pl.Series([HOURS[index] for index in random.integers(0, len(HOURS), count)]),
        quality=random.normal(3.8, 0.6, count),
    )


def _events(random: np.random.Generator, venues: pl.DataFrame, users: int, count: int) -> pl.DataFrame:
    """Activity and popularity are log-normal. A user keeps to one city, and mostly to one taste in it."""

    def skewed(size: int, spread: float) -> np.ndarray:
        weights = random.lognormal(0, spread, size)
        return weights / weights.sum()

    user = np.r_[np.arange(users), random.choice(users, count - users, p=skewed(users, 1.4))]
    random.shuffle(user)
    cities = -(-venues.height // VENUES_PER_CITY)
    tastes = 10
    taste = np.where(random.random(count) < 0.6, user // cities, random.integers(0, tastes, count)) % tastes
    index = np.arange(venues.height)
    popularity = skewed(venues.height, 1.1)
    venue = np.zeros(count, int)
    for group in range(cities * tastes):
        members = index[(index // VENUES_PER_CITY) * tastes + index % tastes == group]
        visits = np.flatnonzero(user % cities * tastes + taste == group)
        venue[visits] = random.choice(members, len(visits), p=popularity[members] / popularity[members].sum())
    felt = (
        venues["quality"].to_numpy()[venue]
        + random.normal(0, 0.4, users)[user]
        + random.normal(0, 1.1, count)
    )
    return pl.select(
        user_id=pl.format("u{}", pl.Series(user)),
        venue_id=pl.format("v{}", pl.Series(venue)),
        rating=pl.Series(felt.round().clip(1, 5).astype(int)),
    )


def _sentences(shared: Path) -> tuple[dict[int, list[str]], np.ndarray]:
    by_stars, lengths = defaultdict(list), []
    for stars, text in _yelp(shared, "review", "stars", "text").iter_rows():
        parts = re.split(r"(?<=[.!?])\s+", text)
        by_stars[int(stars)] += parts
        lengths.append(len(parts))
    return by_stars, np.array(lengths)


def _texts(
    random: np.random.Generator, ratings: list[int], sentences: dict[int, list[str]], lengths: np.ndarray
) -> list[str]:
    counts = random.choice(lengths, len(ratings)).tolist()
    picks = iter(random.integers(0, 2**31, sum(counts)).tolist())
    rare = (random.zipf(1.1, len(ratings)) % SPARE_WORDS).tolist()
    letters = str.maketrans("0123456789", "aeioulmnrs")
    return [
        " ".join(sentences[stars][next(picks) % len(sentences[stars])] for _ in range(count))
        + f" Thanks, K{str(word).translate(letters)}."
        for stars, count, word in zip(ratings, counts, rare, strict=True)
    ]
