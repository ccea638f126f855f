"""Turns each time that a rule fired into signals, with their evidence, and flags.

A signal is fixed when it first fires. A rule that discounts has one signal for as long as its firings share
events, and adds flags to it. Any other rule has one signal a day for each subject, while it goes on firing.
"""

import json
import math
from collections.abc import Iterator
from hashlib import blake2b
from string import Template
from typing import Any

import numpy as np
import polars as pl

from cep.rulebook import Rule
from cep.timeline import Integers, Timeline, groups_of
from venuedata.tables import SIGNALS, Columns, frame

FOUND: Columns = {
    **SIGNALS,
    "subject": pl.String,
    "summary": pl.String,
    "withdrawn": pl.Int64,  # when the events behind it turned out to be fake
}
FLAGS: Columns = {"signal_id": pl.String, "event_id": pl.String, "time": pl.Int64}

LISTED_EVENTS = 50  # the evidence names the latest of a signal's events; its flags name them all
SPOILED_SHARE = 0.1  # a signal is withdrawn once this much of its evidence is flagged

_NEVER = 2**62
_BATCH = 5000


class Firings:
    """Each firing's events: those within its `span` that share the subject and the fields that it selects.

    `fired` holds what the rule selected, and `at` the `row`, `time`, `day` and `subject` of each firing.
    """

    def __init__(self, rule: Rule, rows: pl.DataFrame, fired: pl.DataFrame, at: pl.DataFrame) -> None:
        self.rule, self.fired = rule, fired
        self.at = at.with_columns(
            about=_about(rule, fired, at["subject"], rows["venue_id"].gather(at["row"]))
        )
        shared = [name for name, kind in rule.fields.items() if name in fired.columns and kind != "DOUBLE"]
        shared = [name for name in shared if name not in ("event_id", "time", rule.subject)]
        both = [rows.select("subject", *shared), at.select("subject").hstack(fired.select(shared))]
        groups = groups_of(pl.concat(part.cast(pl.String) for part in both), "subject", *shared)
        timeline, self.groups = Timeline(groups[: rows.height], np.arange(rows.height)), groups[rows.height :]
        span = fired["span"].fill_null(0).to_numpy() // 1000 if "span" in fired.columns else 0
        trigger = at["row"].to_numpy().astype(np.int64)
        opening = np.searchsorted(rows["time"].to_numpy(), at["time"].to_numpy() - span, side="right")
        self.starts = timeline.position(self.groups, np.minimum(opening, trigger))
        self.ends = timeline.position(self.groups, trigger + 1)
        self.events = rows.select("event_id", "venue_id", "flagged_from")[timeline.order]

    def renewed(self) -> pl.DataFrame:
        first_of_day = self.at.select(pl.struct("about", "day").is_first_distinct()).to_series()
        return self._signals(first_of_day.arg_true().to_list())

    def episodes(self, earlier: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The new signals and flags. A firing that has an event of an `earlier` flag adds to that signal."""
        earlier = earlier.join(self.events, on="event_id", how="semi")
        ids = earlier["signal_id"].unique(maintain_order=True)
        known = earlier["signal_id"].replace_strict(ids, range(len(ids)), return_dtype=pl.Int64)
        owner = self.events["event_id"].replace_strict(earlier["event_id"], known, default=-1)
        owners = owner.cast(pl.Int64).to_numpy(writable=True)
        openers, since = self._claim(owners, len(ids))
        signals = self._signals(openers)
        flagged = np.flatnonzero(since < _NEVER)
        owner = pl.concat([ids, signals["signal_id"]]).gather(owners[flagged])
        flags = {
            "signal_id": owner,
            "event_id": self.events["event_id"].gather(flagged),
            "time": since[flagged],
        }
        return signals, pl.DataFrame(flags)

    def _claim(self, owners: Integers, count: int) -> tuple[list[int], Integers]:
        """Gives events without an owner the number of a signal, of which there are `count` so far.

        Returns the firings that open a signal, and when each event was claimed.
        """
        since, openers = np.full(len(owners), _NEVER), []
        claimed: dict[int, tuple[int, int]] = {}
        firings = zip(self.groups, self.starts, self.ends, self.at["time"], strict=True)
        for index, (group, start, end, time) in enumerate(firings):
            # Looking again at all of the group's last window would make a long campaign quadratic.
            last_start, last_end = claimed.get(group, (start, start))
            claimed[group] = start, end
            start = max(start, last_end - 1) if last_start <= start else start
            window = owners[start:end]
            if len(new := np.flatnonzero(window < 0)):
                if len(new) == len(window):
                    openers.append(index)
                    window[:] = count + len(openers) - 1
                else:
                    window[new] = window[window >= 0][-1]
                since[start + new] = time
        return openers, since

    def _signals(self, chosen: list[int]) -> pl.DataFrame:
        parts = (chosen[start : start + _BATCH] for start in range(0, len(chosen), _BATCH))
        return pl.concat([frame(FOUND), *(frame(FOUND, self._described(part)) for part in parts)])

    def _described(self, chosen: list[int]) -> Iterator[dict[str, Any]]:
        rule, ids = self.rule, self.events["event_id"]
        venues, flagged = self.events["venue_id"], self.events["flagged_from"].fill_null(_NEVER).to_numpy()
        selected = self.fired[chosen].with_columns(pl.col(pl.Float64).round(2)).iter_rows(named=True)
        places = self.at[chosen].select("subject", "about", "time", "day").iter_rows()
        for index, figures, (subject, about, time, day) in zip(chosen, selected, places, strict=True):
            start, end = int(self.starts[index]), int(self.ends[index])
            trigger = figures.pop("event_id")
            listed = ids[max(start, end - LISTED_EVENTS) : end].to_list() or [trigger]
            first = ids[start] if end > start else trigger
            opening = first if rule.discounts else f"{first} {day}"
            of_venue = subject if rule.subject == "venue_id" else figures.get("venue_id")
            if of_venue is None and rule.subject != "user_id" and venues[start:end].n_unique() == 1:
                of_venue = venues[start]
            strength, summary = figures.pop("strength", 1), _sentence(rule, figures)
            yield {
                "signal_id": f"{rule.name}-{_digest(about)}-{_digest(opening)}",
                "rule": rule.name,
                "time": time,
                "venue_id": of_venue,
                "user_id": subject if rule.subject == "user_id" else figures.get("user_id"),
                "strength": float(strength or 1),
                "evidence": json.dumps({**_stated(figures), "events": listed}, ensure_ascii=False),
                "subject": subject,
                "summary": summary,
                "withdrawn": _spoiled(flagged[start:end]),
            }


def _about(rule: Rule, fired: pl.DataFrame, subjects: pl.Series, venues: pl.Series) -> pl.Series:
    """What tells one signal of a day from another: the subject, and any venue or user that the rule names."""
    named = [
        fired[name] for name in ("venue_id", "user_id") if name in fired.columns and name != rule.subject
    ]
    if not (named or rule.subject or "span" in fired.columns):
        named = [venues]
    parts = [pl.lit(part).cast(pl.String) for part in (subjects, *named)]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()


def story_of(signal_id: str) -> str:
    """The part of an id that all of a rule's signals about one thing share."""
    return signal_id.rpartition("-")[0]


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=5).hexdigest()


def _stated(figures: dict[str, Any]) -> dict[str, Any]:
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in figures.items()
        if name not in ("venue_id", "user_id", "span") and value is not None
    }


def _sentence(rule: Rule, figures: dict[str, Any]) -> str:
    words = {name: _spoken(value) for name, value in _stated(figures).items()}
    listed = ", ".join(f"{name} {word}" for name, word in words.items())
    return Template(rule.says).safe_substitute(words) if rule.says else listed or "the rule fired"


def _spoken(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"


def _spoiled(flagged_from: Any) -> int | None:
    if flagged_from.min(initial=_NEVER) == _NEVER:
        return None
    when = np.sort(flagged_from)[math.ceil(SPOILED_SHARE * len(flagged_from)) - 1]
    return None if when == _NEVER else int(when)
