"""Runs the event rules, stores their signals and flags, and alerts the operator.

A signal depends on no later event, so the store holds one history of signals, up to the latest day that has
been run, and each day reads its own part of it. That is why days may be run in any order.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from cep.copies import sketch
from cep.replay import replay
from cep.rulebook import Rule, read_rule, rule_files
from cep.signals import story_of
from cep.streams import TEXTS, Streams
from recommender.text.screening import screen
from venuedata.progress import Progress
from venuedata.tables import conform
from venuedata.times import DAY, day_end
from venuerank.alerting import raise_alerts
from venuerank.steps.recording import recorded
from venuerank.store import replays
from venuerank.store.alerts import Alert, alerts, list_alerts
from venuerank.store.analyses import read_texts
from venuerank.store.findings import list_signals
from venuerank.store.screenings import drop_orphaned_screenings, read_screenings, write_screenings
from venuerank.store.signals import discounted_events, signals, standing
from venuerank.store.state import read_state, write_state
from venuerank.workspace import Workspace

SCREENING_VERSION = 1  # raise it when `screen` or `sketch` changes, so that every text is read again
TEXTS_AT_ONCE = 10_000
NEWS_SECONDS = 14 * DAY  # an older signal is history, and alerts nobody
REPEAT_SECONDS = {
    True: 7 * DAY,
    False: 30 * DAY,
}  # between alerts on one subject, by whether the rule discounts


def detect(workspace: Workspace, day: date) -> dict[str, Any]:
    with recorded(workspace, "detect", day) as counts:
        options, until = workspace.settings.rules, day_end(day, workspace.settings.zone)
        rules = [read_rule(file, options) for file in rule_files(own_rules(workspace), options.off)]
        with workspace.lock("detect"):
            counts["replayed"] = _update(workspace, rules, until)
            with workspace.store.reading() as connection:
                counts["signals"] = connection.scalar(
                    sa.select(sa.func.count()).where(standing(until)).select_from(signals)
                )
                counts["flagged"] = len(discounted_events(connection, until))
                news = [] if workspace.backfill else _news(connection, rules, until)
            counts["alerts"] = 0 if workspace.backfill else raise_alerts(workspace, news)
    return counts


def own_rules(workspace: Workspace) -> Path:
    return workspace.home / "rules"


def read_streams(workspace: Workspace, rules: list[Rule], until: int, *, keep: bool) -> Streams:
    """The events before `until`. New texts are screened, and with `keep` the results are stored."""
    with workspace.store.reading() as connection:
        events, outages = replays.read_events(connection, until), replays.read_outages(connection)
        texts = read_screenings(connection, SCREENING_VERSION)
        unread = _unread(events, texts, rules)
        if unread.height:
            texts = texts.join(unread, on="wording", how="anti")
        for screened in _screened(connection, unread):
            texts.vstack(screened, in_place=True)
            if keep:
                with workspace.store.writing() as writer:
                    write_screenings(writer, SCREENING_VERSION, screened)
    workspace.store.close()  # frees the page cache that reading has filled
    return Streams.of(events, texts, outages, workspace.settings.rules, workspace.settings.zone)


def _unread(events: pl.DataFrame, texts: pl.DataFrame, rules: list[Rule]) -> pl.DataFrame:
    """A review of each text to screen. Its tone is needed where it has no stars, or a rule asks for it."""
    toned = pl.col("rating").is_null() | any("polarity" in rule.fields for rule in rules)
    reviews = events.select("wording", review_id="event_id", toned=toned).drop_nulls("wording")
    known = texts.select("wording", known=pl.col("polarity").is_not_null())
    reviews = reviews.join(known, on="wording", how="left", maintain_order="left")
    unread = reviews.filter(pl.col("known").is_null() | (pl.col("toned") & ~pl.col("known")))
    return unread.group_by("wording", maintain_order=True).agg(pl.first("review_id"), pl.any("toned"))


def _screened(connection: sa.Connection, unread: pl.DataFrame) -> Iterator[pl.DataFrame]:
    progress = Progress("Screening texts", unread.height)
    for part in unread.iter_slices(TEXTS_AT_ONCE):
        read = read_texts(connection, part["review_id"]).join(part, on="review_id")
        parts = read.select("wording"), screen(read["text"], read["toned"]), sketch(read["text"])
        yield conform(pl.concat(parts, how="horizontal"), TEXTS)
        progress.advance(read.height)


def _update(workspace: Workspace, rules: list[Rule], until: int) -> int:
    """Returns how many events were sent to Siddhi, over all rules."""
    with workspace.store.reading() as connection:
        until = max(until, int(read_state(connection, "detected_until") or until))
        verdicts = replays.read_verdicts(connection)
        earlier = {rule.name: replays.read_earlier(connection, rule.name) for rule in rules}
    revisions = replay(rules, read_streams(workspace, rules, until, keep=True), verdicts, earlier)
    with workspace.store.writing() as connection:
        replays.drop_rules_except(connection, list(earlier))
        for revision in revisions:
            replays.write_revision(connection, revision, earlier[revision.rule.name])
        drop_orphaned_screenings(connection)
        write_state(connection, "detected_until", str(until))
    return sum(revision.replayed for revision in revisions)


def _news(connection: sa.Connection, rules: list[Rule], until: int) -> list[Alert]:
    """Recent signals that the operator has not heard of, whichever run found them.

    A signal that is renewed, or that a late event has given another id, is the same story.
    """
    since = until - NEWS_SECONDS
    told: dict[str, list[int]] = {}
    for alert in list_alerts(connection, alerts.c.time >= since - max(REPEAT_SECONDS.values())):
        told.setdefault(story_of(alert.alert_id), []).append(alert.time)
    news = []
    for rule in (rule for rule in rules if rule.alerts):
        recent, _ = list_signals(connection, until, rule=rule.name, since=since, renewals=True, limit=None)
        for signal in reversed(recent):
            time, times = signal.time or since, told.setdefault(story_of(signal.signal_id), [])
            if all(abs(time - other) >= REPEAT_SECONDS[rule.discounts] for other in times):
                times.append(time)
                news.append(Alert(signal.signal_id, rule.name, time, signal.sentence))
    return sorted(news, key=lambda alert: alert.time)
