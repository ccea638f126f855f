"""However the events arrive or change, the signals are those of one replay."""

import numpy as np
import polars as pl
import pytest

from cep.options import RuleOptions
from cep.replay import KNOWN, VERDICTS, Earlier, replay
from cep.rulebook import BUILT_IN, read_rule
from cep.signals import FOUND
from tests.cep.scenes import checkin, prose, review, rush, seconds, streams, usual
from venuedata.tables import frame

ZONE = "America/New_York"
HISTORY = [
    *usual(230),
    *rush(196, 30, 12),
    *rush(210, 9, 6, "regular", rating=1, hazard=True),
    *rush(203, 9, 3, "curious", venue="opening"),
    *(review(150 + 9 * n, f"paster{n}", f"other{n}", text=prose(0)) for n in range(8)),
    *(review(204.9 + n / 60, "bot", f"other{n}", 3) for n in range(30)),
    *(checkin(n / 2, f"regular{n % 20}", "deli", lat=0, lon=0) for n in range(200, 400)),
    checkin(199.51, "regular19", "other5", lat=40, lon=0),
]
HISTORY = [event | {"text": prose(event["event_id"])} if event.get("hazard") else event for event in HISTORY]


class Home:
    """Keeps what the store would."""

    def __init__(self):
        self.rules = [read_rule(file, RuleOptions()) for file in BUILT_IN.glob("*.siddhi")]
        self.earlier, self.signals = {}, frame(FOUND)

    def run(self, events):
        revisions = replay(self.rules, streams(events, zone=ZONE), frame(VERDICTS), self.earlier)
        for revision in revisions:
            kept = self.signals.filter(~pl.col("signal_id").is_in(revision.dropped.implode()))
            self.signals = pl.concat([kept, revision.signals])
            known = self.signals.filter(rule=revision.rule.name).select(list(KNOWN))
            self.earlier[revision.rule.name] = Earlier(revision.checkpoint, known, revision.flags)
        self.replayed = sum(revision.replayed for revision in revisions)
        return self

    def seen(self, until=2**62):
        standing = self.signals.filter(pl.col("time") < until, pl.col("withdrawn").fill_null(until) >= until)
        flags = pl.concat(earlier.flags for earlier in self.earlier.values()).filter(pl.col("time") < until)
        return sorted(standing.drop("withdrawn").rows(), key=str), sorted(flags.rows())


@pytest.fixture(scope="module")
def whole():
    home = Home().run(HISTORY)
    assert set(home.signals["rule"]) == {rule.name for rule in home.rules}
    return home


def test_day_by_day_is_one_replay_cut_at_each_day(whole):
    daily = Home()
    for day in (170, 197, 199, 205, 206, 212, 228, 229):
        midnight = seconds(day) + 4 * 3600
        daily.run([event for event in HISTORY if event["time"] < midnight])
        assert daily.seen() == whole.seen(midnight)
    assert 0 < daily.replayed < whole.replayed / 20
    assert daily.run(HISTORY).replayed == 0


@pytest.mark.parametrize("seed", range(2))
def test_late_edited_and_removed_events_end_as_one_replay(whole, seed):
    random, home = np.random.default_rng(seed), Home()
    for share in (0.6, 0.95):
        some = [HISTORY[index] for index in random.permutation(len(HISTORY))[: int(share * len(HISTORY))]]
        edited = [event | {"rating": 2, "time": event["time"] - 9999} for event in some[:20]]
        home.run([*edited, *some[20:], *rush(100, name="removed", venue="other7")])
    assert home.run(HISTORY).seen() == whole.seen()
