"""Generated check-ins with patterns that a scorer should find, and small snapshots written by hand."""

from functools import cache

import numpy as np
import polars as pl

from recommender.history import History
from recommender.options import TrainingOptions
from recommender.text.analysis import ANALYSIS
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.training import train
from venuedata.snapshot import PLACED_VENUES, Snapshot
from venuedata.tables import CHECKINS, REVIEWS, SIGNALS, frame
from venuedata.times import DAY, HOUR

MONDAY = 1_735_516_800  # 2024-12-30, 00:00 UTC
KINDS = {"Cafe": 8, "Ramen": 13, "Pizza": 13, "Bar": 21}  # and the hour at which people go
DISTRICTS = [(55.68, 12.57), (55.70, 12.50), (55.65, 12.62)]


def snapshot_of(venues=(), reviews=(), checkins=(), signals=()):
    """Rows are dicts. Venues that the events name are added."""
    named = {row["venue_id"]: {"venue_id": row["venue_id"]} for row in [*reviews, *checkins]}
    known = named | {row["venue_id"]: row for row in venues}
    lists = pl.col("categories", "tags").fill_null([])

    def events(columns, rows):
        usual = {"flagged": False, "precision": "second"}
        return frame(columns, [usual | row for row in rows]).sort("time", maintain_order=True)

    return Snapshot(
        frame(PLACED_VENUES, known.values())
        .with_columns(lists, zone=pl.col("zone").fill_null("UTC"))
        .sort("venue_id"),
        events(REVIEWS | ANALYSIS, reviews),
        events(CHECKINS, checkins),
        frame(SIGNALS, signals),
    )


def history_of(**rows):
    return History.of(snapshot_of(**rows))


def rows(users=120, visits=30, each=6):
    """Venue ids read `Cafe-0-3`: kind, district, number. User `u4` lives in district 4 % 3."""
    random = np.random.default_rng(0)
    venues = [
        {"venue_id": f"{kind}-{district}-{n}", "categories": ["Food", kind]}
        | dict(zip(("lat", "lon"), random.normal(centre, 0.003), strict=True))
        for kind in KINDS
        for district, centre in enumerate(DISTRICTS)
        for n in range(each)
    ]
    checkins = []
    for user in range(users):
        kinds = ["Cafe", "Bar", ("Ramen", "Pizza")[user % 2]]
        for day in range(visits):
            kind = kinds[random.integers(3)]
            number = user // 6 % each if random.random() < 0.6 else random.integers(each)
            time = MONDAY + day * DAY + KINDS[kind] * HOUR + int(random.integers(HOUR))
            checkins.append({"user_id": f"u{user}", "venue_id": f"{kind}-{user % 3}-{number}", "time": time})
    return {"venues": [*venues, {"venue_id": "blank"}], "checkins": checkins}


@cache
def text_model():
    return TextModel.untrained(TextOptions())


@cache
def regulars():
    """With one new cafe, in district 1, that nobody has been to."""
    facts = rows()
    lat, lon = DISTRICTS[1]
    facts["venues"].append({"venue_id": "Cafe-1-new", "categories": ["Food", "Cafe"], "lat": lat, "lon": lon})
    return snapshot_of(**facts)


@cache
def trained():
    return train(regulars(), text_model(), TrainingOptions(epochs=4))


def everything(history):
    return np.arange(history.venue_count)


def by_id(history, scores):
    return dict(zip(history.venue_ids, scores, strict=True))
