"""Runs the event rules, stores their signals and flags, and alerts the operator.

A signal depends on no later event, so the store holds one history of signals, up to the latest day that has
been run, and each day reads its own part of it. That is why days may be run in any order.
"""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from cep.copies import sketch
from cep.replay import replay
from cep.rulebook import Rule, read_rule, rule_files
from cep.signals import story_of
from cep.streams import Streams
from recommender.text.screening import screen
from venuedata.progress import Progress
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
        rules = [read_rule(file, options) for file in rule_files(own_rules(workspace), options)]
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


def read_streams(
    workspace: Workspace, connection: sa.Connection, until: int, keep: Callable[[pl.DataFrame], object]
) -> Streams:
    """The events before `until`. Texts that have not been screened are, and `keep` is given the results."""
    events, screened = replays.read_events(connection, until), read_screenings(connection, SCREENING_VERSION)
    unread = events.select("event_id", "wording").drop_nulls().unique("wording")
    unread = unread.join(screened, left_on="wording", right_on="text_hash", how="anti")
    progress = Progress("Screening texts", unread.height)
    for part in unread.iter_slices(TEXTS_AT_ONCE):
        texts = read_texts(connection, part["event_id"])
        found = pl.concat(
            [texts.select("text_hash"), screen(texts["text"]), sketch(texts["text"])], how="horizontal"
        )
        keep(found := found.select(screened.columns).cast(screened.schema))
        screened.vstack(found, in_place=True)
        progress.advance(part.height)
    events = events.drop(screened.columns, strict=False).join(
        screened, left_on="wording", right_on="text_hash", how="left"
    )
    return Streams.of(
        events, workspace.settings.rules, workspace.settings.zone, replays.read_outages(connection)
    )


def _update(workspace: Workspace, rules: list[Rule], until: int) -> int:
    """Returns how many events were sent to Siddhi, over all rules."""

    def keep(screened: pl.DataFrame) -> None:
        with workspace.store.writing() as writer:
            write_screenings(writer, SCREENING_VERSION, screened)

    with workspace.store.reading() as connection:
        until = max(until, int(read_state(connection, "detected_until") or until))
        streams = read_streams(workspace, connection, until, keep)
        verdicts = replays.read_verdicts(connection)
        earlier = {rule.name: replays.read_earlier(connection, rule.name) for rule in rules}
    revisions = list(replay(rules, streams, verdicts, earlier))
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
