"""Brings each rule's signals up to date, replaying only what has changed.

A checkpoint holds a digest of each subject's rows. If those rows are the same now, only the later ones are
replayed, behind one window of their past; if not, the subject is replayed whole. So edits, removals, merges,
verdicts and late events all end as a replay of everything would, and none needs a case of its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from cep import bridge
from cep.rulebook import OUTPUT, Rule
from cep.signals import FLAGS, FOUND, Firings
from cep.streams import Streams, day_number
from venuedata.errors import UserError
from venuedata.tables import Columns, frame
from venuedata.times import UNDATED

VERSION = 1  # raise it when the same rows would give other signals, so that every home replays

CHECKPOINT: Columns = {"subject": pl.String, "last": pl.Int64, "digest": pl.UInt64}
KNOWN: Columns = {"signal_id": pl.String, "subject": pl.String, "time": pl.Int64}
VERDICTS: Columns = {"event_id": pl.String, "verdict": pl.String}

_FIRST_DAY = -(2**30)


@dataclass(frozen=True)
class Earlier:
    """What the last replay of a rule left."""

    checkpoint: pl.DataFrame = field(default_factory=lambda: frame(CHECKPOINT))
    signals: pl.DataFrame = field(default_factory=lambda: frame(KNOWN))
    flags: pl.DataFrame = field(default_factory=lambda: frame(FLAGS))


@dataclass(frozen=True)
class Revision:
    rule: Rule
    checkpoint: pl.DataFrame
    dropped: pl.Series  # the ids of earlier signals that go; some come back among the new ones
    signals: pl.DataFrame  # the new ones
    flags: pl.DataFrame  # all of the rule's, earlier and new
    replayed: int


def replay(
    rules: list[Rule], streams: Streams, verdicts: pl.DataFrame, earlier: Mapping[str, Earlier]
) -> list[Revision]:
    """Rules that discount see every event. Then `streams` loses what they and the verdicts discount."""

    def revise(*, discounts: bool) -> list[Revision]:
        chosen = (rule for rule in rules if rule.discounts == discounts)
        return [_revise(rule, streams, earlier.get(rule.name, Earlier())) for rule in chosen]

    revisions = revise(discounts=True)
    flags = pl.concat([frame(FLAGS), *(revision.flags for revision in revisions)])
    standing = flags.join(verdicts, on="event_id", how="anti").select("event_id", "time")
    confirmed = verdicts.filter(verdict="confirm").select("event_id", time=pl.lit(UNDATED, pl.Int64))
    streams.discount(pl.concat([standing, confirmed]))
    return [*revisions, *revise(discounts=False)]


def _revise(rule: Rule, streams: Streams, earlier: Earlier) -> Revision:
    rows = streams.rows(rule.stream, list(rule.fields))
    subject = pl.col(rule.subject) if rule.subject else pl.lit("")
    rows = rows.with_columns(subject=subject.cast(pl.Categorical)).drop_nulls("subject")
    checkpoint, changes = _compare(rule, streams.zone, rows, earlier.checkpoint)
    # A day is 23 to 25 hours long, so a window may reach into one day more.
    warm = pl.col("from_day") - rule.days - 1 if rule.days is not None else pl.lit(_FIRST_DAY)
    from_day = rows.select("subject").join(
        changes.cast({"subject": pl.Categorical}), on="subject", how="left", maintain_order="left"
    )
    rows = rows.with_columns(from_day["from_day"]).filter(pl.col("day") >= warm)

    known = earlier.signals.join(changes, on="subject", how="left")
    gone = ~pl.col("subject").is_in(checkpoint["subject"].implode())
    outdated = gone | (day_number(streams.zone) >= pl.col("from_day")).fill_null(False)
    kept = earlier.flags.join(known.drop("time"), on="signal_id").filter(~outdated).select(list(FLAGS))

    signals, flags = frame(FOUND), frame(FLAGS)
    if rows.height and (firings := _fire(rule, rows, streams.zone)):
        signals, flags = firings.episodes(kept) if rule.discounts else (firings.renewed(), flags)
    dropped = known.filter(outdated)["signal_id"]
    return Revision(rule, checkpoint, dropped, signals, pl.concat([kept, flags]), rows.height)


def _compare(
    rule: Rule, zone: str, rows: pl.DataFrame, before: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The new checkpoint, and for each subject that has changed the `from_day` on which its signals may."""
    setting = pl.Series([f"{VERSION} {zone} {rule.source}"]).hash().item()
    hashes = pl.concat(
        [pl.Series(dtype=pl.UInt64)]
        + [
            part.cast({pl.Categorical: pl.String}).hash_rows(setting)
            for part in rows.iter_slices(bridge.BATCH_ROWS)
        ]
    )
    marks = rows.select("subject", "time", "day", mark=hashes)
    marks = marks.join(before.cast({"subject": pl.Categorical}), on="subject", how="left")
    old = pl.col("time") <= pl.col("last")
    now = marks.group_by("subject").agg(
        last=pl.col("time").max(),
        digest=pl.col("mark").bitwise_xor(),
        intact=(pl.col("mark").filter(old).bitwise_xor() == pl.col("digest").first()).fill_null(False),
        new_day=pl.col("day").filter(~old).min(),
    )
    now = now.cast({"subject": pl.String})
    # Without a stated window a rule may also fire on a timer, after its last row.
    resumes = pl.col("intact") & (pl.col("new_day").is_null() | (rule.days is not None))
    changes = now.select("subject", from_day=pl.when(resumes).then("new_day").otherwise(_FIRST_DAY))
    return now.select(list(CHECKPOINT)), changes.drop_nulls()


def _fire(rule: Rule, rows: pl.DataFrame, zone: str) -> Firings | None:
    types: dict[Any, Any] = {
        name: bridge.TYPES[kind] for name, kind in rule.fields.items() if kind != "STRING"
    }
    sent = rows.select(list({"time": None} | rule.fields)).cast(types).with_columns(pl.col("time") * 1000)
    fired = bridge.run(rule.source, rule.stream, sent, OUTPUT, f"Rule {rule.name}")
    triggers = rows.select("event_id", "subject", "from_day", row=pl.int_range(pl.len()), row_time="time")
    at = fired.select("event_id", time=pl.col("fired") // 1000).with_row_index()
    at = at.join(triggers, on="event_id").filter(pl.col("row_time") <= pl.col("time"))
    at = at.sort("index", "row").unique("index", keep="last", maintain_order=True)
    if at.height < fired.height:
        raise UserError(f"Rule {rule.name} gave a signal whose event_id is not that of an event it was sent.")
    at = at.with_columns(pl.col("subject").cast(pl.String), day=day_number(zone))
    at = at.filter(pl.col("day") >= pl.col("from_day"))
    return Firings(rule, rows, fired.drop("fired")[at["index"]], at) if at.height else None
