import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from cep.copies import sketch
from cep.streams import FIELDS
from cep.timeline import Timeline
from tests.cep.scenes import checkin, prose, review, seconds, streams


@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(0, 3), st.integers(0, 9))), st.integers(0, 30))
def test_totals_are_plain_sums(events, lag):
    events.sort()
    times, groups, values = np.array(events, np.int64).reshape(-1, 3).T
    expected = [
        sum(value for then, other, value in events if other == group and now - 40 <= then < now - lag)
        for now, group, _ in events
    ]
    assert Timeline(groups, times).totals(values, 40, lag).tolist() == expected


@settings(max_examples=8)
@given(st.integers(0, 2**32), st.integers(60, 190))
def test_no_field_depends_on_later_events_or_on_the_order_of_arrival(seed, cut):
    random = np.random.default_rng(seed)
    events = []
    for day in random.uniform(0, 200, 300).round(3):
        user, venue = f"u{random.integers(40)}", f"v{random.integers(3 if day < 50 or day > 90 else 2)}"
        said = review(day, user, venue, int(random.integers(1, 6)), text=prose(int(random.integers(150))))
        events.append(
            said if random.integers(3) else checkin(day, user, venue, lat=random.uniform(0, 9), lon=0)
        )
    whole, early = streams(events), streams([e for e in reversed(events) if e["time"] < seconds(cut)])
    for stream, fields in FIELDS.items():
        rows = whole.rows(stream, list(fields)).filter(pl.col("time") < seconds(cut))
        assert rows.rows() == early.rows(stream, list(fields)).rows()


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=40), min_size=1, max_size=5))
def test_a_sketch_depends_on_its_own_text_alone(texts):
    assert sketch(pl.Series(texts)).rows() == [sketch(pl.Series([text])).row(0) for text in texts]
