"""Small histories for the rules. Days are counted from 2025-01-01, and may have fractions."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl

from cep.copies import sketch
from cep.options import RuleOptions
from cep.replay import VERDICTS, replay
from cep.rulebook import BUILT_IN, read_rule
from cep.streams import EVENTS, OUTAGES, TEXTS, Streams
from venuedata.tables import conform, frame

START = datetime(2025, 1, 1, tzinfo=UTC)


def moment(day):
    return START + timedelta(seconds=round(day * 86400))


def seconds(day):
    return int(moment(day).timestamp())


def prose(seed, words=30):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("aeioubcdklmnprst", k=5)) for _ in range(words))


def review(day, user, venue="cafe", rating=5, **more):
    event = {"event_id": f"{user}@{venue}@{day}", "user_id": user, "venue_id": venue, "rating": rating}
    return {"kind": "review", "time": seconds(day), "precision": "second", **event, **more}


def checkin(day, user, venue="cafe", **more):
    return review(day, user, venue, None, kind="checkin", **more)


def usual(days=200, venue="cafe", rating=4, every=10, **more):
    """Twenty regulars, who review other places all the time and this venue now and then."""
    elsewhere = [review(day, f"regular{day % 20}", f"other{day % 23}", 3, **more) for day in range(days)]
    return elsewhere + [
        review(day + 0.5, f"regular{day // every % 20}", venue, rating, **more)
        for day in range(0, days, every)
    ]


def rush(first=200, accounts=12, days=2, name="fake", **more):
    return [review(first + days * n / accounts, f"{name}{n}", **more) for n in range(accounts)]


def ids(events):
    return {event["event_id"] for event in events}


def streams(events, options=RuleOptions(), outages=(), zone="UTC"):  # noqa: B008 - immutable
    texts = list(
        dict.fromkeys((e["text"], e.get("hazard"), e.get("polarity")) for e in events if "text" in e)
    )
    read = frame(TEXTS, ({"wording": hash(text), "hazard": h, "polarity": p} for text, h, p in texts))
    read = read.with_columns(sketch(pl.Series([text for text, *_ in texts], dtype=pl.String)))
    rows = ({**event, "wording": hash(event["text"]) if "text" in event else None} for event in events)
    return Streams.of(frame(EVENTS, rows), conform(read, TEXTS), frame(OUTAGES, outages), options, zone)


def outcome(rules, events, outages=(), **thresholds):
    """The signals of the named built-in rules, and the ids of the flagged events."""
    options = RuleOptions(**thresholds)
    read = [read_rule(BUILT_IN / f"{name}.siddhi", options) for name in rules.split()]
    revisions = replay(read, streams(events, options, outages), frame(VERDICTS), {})
    signals = pl.concat(revision.signals for revision in revisions).sort("time")
    return signals.to_dicts(), {id_ for revision in revisions for id_ in revision.flags["event_id"]}
