"""Plants fake-review campaigns of several shapes among real reviews."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from venuedata.times import DAY

CAMPAIGNS = 20
FEWEST_REVIEWS = 5  # at an attacked venue, before its campaign


@dataclass(frozen=True)
class Shape:
    accounts: tuple[int, int] = (10, 40)
    days: tuple[int, int] = (1, 5)
    stars: tuple[int, int] = (1, 5)  # of an attack, and of praise
    venues: str = "any"  # or the busiest, or the quietest
    pasted: float = 0.0  # the share of campaigns that post one text, a word or so apart
    aged: float = 0.0  # the share of accounts that wrote one review elsewhere, months before
    honest: bool = False  # a real rush: its writers are drawn from the reviews of the year before
    whole_days: bool = False  # the site shows dates without times


STANDARD = Shape(pasted=0.25)
OTHER_SHAPES = {
    "small (6 to 9 accounts)": Shape(accounts=(6, 9)),
    "drip over 1 to 4 weeks": Shape(days=(7, 28)),
    "drip over 2 to 3 months": Shape(days=(60, 90)),
    "at the busiest venues": Shape(venues="busiest"),
    "at the quietest venues": Shape(venues="quietest"),
    "dates without times": Shape(whole_days=True),
    "two and four stars": Shape(stars=(2, 4)),
    "a tenth of accounts aged": Shape(aged=0.1),
    "a third of accounts aged": Shape(aged=0.33),
    "an honest rush (should not be flagged)": Shape(honest=True),
    "all aged, pasted text": Shape(aged=1, pasted=1),
}


def natural_texts(shared: Path, genuine: pl.DataFrame) -> pl.DataFrame:
    """Real reviews from elsewhere, with their stars."""
    texts = pl.read_csv(shared / "bench/tasks/sentiment-en/reviews.csv", columns=["rating", "text"])
    return texts.unique("text", maintain_order=True).join(
        genuine, on="text", how="anti", maintain_order="left"
    )


def plant(genuine: pl.DataFrame, texts: pl.DataFrame, shape: Shape, seed: int) -> pl.DataFrame:
    """Reviews to import, whose ids begin with `planted` or, for an aged account's cover, with `cover`.

    `genuine` has `user_id`, `venue_id`, and `time` in seconds. Each campaign starts at any moment after
    its venue's fifth review.
    """
    random = np.random.default_rng(seed)
    texts = texts[random.permutation(texts.height)]
    unused = {good: iter(texts.filter((pl.col("rating") > 3) == good)["text"]) for good in (True, False)}
    venues = genuine.group_by("venue_id").agg(
        pl.len(), ready=pl.col("time").sort().slice(FEWEST_REVIEWS - 1, 1).first()
    )
    latest = genuine["time"].max() - shape.days[1] * DAY
    venues = venues.filter(pl.col("ready") < latest).sort("len", "venue_id")
    pool = {"any": venues, "busiest": venues.tail(2 * CAMPAIGNS), "quietest": venues.head(4 * CAMPAIGNS)}[
        shape.venues
    ]
    rows = []
    for number, (venue, _, ready) in enumerate(pool[random.permutation(pool.height)[:CAMPAIGNS]].iter_rows()):
        good, start = bool(random.integers(2)), random.integers(ready, latest)
        span = random.integers(*shape.days, endpoint=True) * DAY
        words = _pasted(random, next(unused[good])) if number < shape.pasted * CAMPAIGNS else unused[good]
        for account in range(random.integers(*shape.accounts, endpoint=True)):
            user, time = f"{number}-{account}", int(start + random.integers(span))
            writer = _writer(random, genuine, int(start)) if shape.honest else None
            rows.append((f"planted-{user}", writer or user, venue, time, shape.stars[good], next(words)))
            if random.random() < shape.aged:
                elsewhere = venues["venue_id"][int(random.integers(venues.height))]
                earlier = time - int(random.integers(60, 365)) * DAY
                rows.append((f"cover-{user}", user, elsewhere, earlier, 4, next(unused[True])))
    planted = pl.DataFrame(rows, ["review_id", "user_id", "venue_id", "time", "rating", "text"], orient="row")
    form = "%Y-%m-%d" if shape.whole_days else "%Y-%m-%dT%H:%M:%SZ"
    return planted.with_columns(pl.from_epoch("time").dt.strftime(form))


def _writer(random: np.random.Generator, genuine: pl.DataFrame, time: int) -> str | None:
    """The account that wrote one of the last year's reviews, or None if that review was its first."""
    earlier = genuine.select("user_id", "time").filter(pl.col("time") < time).sort("time", "user_id")
    returning = earlier.with_columns(pl.when(~pl.col("user_id").is_first_distinct()).then("user_id"))
    recent = returning.filter(pl.col("time") >= pl.col("time").max() - 365 * DAY)
    return recent["user_id"][int(random.integers(recent.height))]


def _pasted(random: np.random.Generator, text: str) -> Iterator[str]:
    """The text as it is, or with a word left out and a flourish added."""
    while True:
        words = text.split()
        if random.integers(2):
            del words[random.integers(len(words))]
            words.append(str(random.choice(["!!", "Really.", "Trust me.", "Seriously!"])))
        yield " ".join(words)
