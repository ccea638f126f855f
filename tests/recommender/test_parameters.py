import time
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.parameters import MAX_K, MAX_RECENT, MAX_TEXT, ParameterError, parse_day, parse_query
from recommender.query import Query, Visit
from tests.facts import seconds

NAMES = ["user", "at", "near", "within", "query", "category", "recent", "revisits", "k"]


def test_text_and_python_values_give_the_same_query():
    typed = parse_query(
        "UTC", "007", "2026-03-31T19:00+02:00", "55.6, -12.5", "1.5", " ramen ", "Bar", "a; b;", "TRUE", "3"
    )
    at = datetime(2026, 3, 31, 17, tzinfo=UTC)
    assert typed == parse_query("UTC", "007", at, (55.6, -12.5), 1.5, "ramen", "Bar", ["a", "b"], True, 3)
    visits = (Visit("a"), Visit("b"))
    assert typed == Query("007", int(at.timestamp()), (55.6, -12.5), 1.5, "ramen", "Bar", visits, True, 3)


def test_blanks_are_absent():
    assert parse_query("UTC", **dict.fromkeys(NAMES, " ")) == Query()


def test_a_time_with_no_offset_is_a_clock_reading():
    query = parse_query("Asia/Tokyo", at="2026-03-31 19:00")
    assert (query.at, query.clock) == (None, seconds("2026-03-31T19:00"))
    assert parse_query("Asia/Tokyo", at="7:30").clock % 86400 == 7.5 * 3600


def test_now_and_an_offset_whose_plus_became_a_space():
    before = int(time.time())
    assert before <= parse_query("Asia/Tokyo", at="now").at <= time.time()
    assert parse_query("UTC", at="2026-03-31T19:00:00 02:00").at == seconds("2026-03-31T17:00")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("at", at) for at in ("tonight", "2026-03-31", "25:00", "0001-01-01T00:00", "2026-02-30T10:00")),
        *(("near", near) for near in ("55.6", "91,0", "0,181", "nan,0", "1,2,3", "55.6,")),
        ("within", "2"),
        ("revisits", "perhaps"),
        *(("k", k) for k in (0, "1.5", "ten", MAX_K + 1, "inf")),
        ("query", "a" * (MAX_TEXT + 1)),
        ("recent", "a;" * (MAX_RECENT + 1)),
        ("user", "a\x00"),
        ("category", "\udcff"),
    ],
)
def test_a_mistake_names_its_parameter(name, value):
    with pytest.raises(ParameterError, match=f"^{name}: ") as raised:
        parse_query("UTC", **{name: value})
    assert raised.value.parameter == name


@given(st.sampled_from(NAMES), st.text() | st.from_regex(r"[-+0-9.,:;TZe ]{1,25}", fullmatch=True))
def test_any_text_is_read_or_refused_by_name(name, text):
    try:
        assert isinstance(parse_query("UTC", **{"near": "0,0", name: text}), Query)
    except ParameterError as error:
        assert error.parameter == name


def test_days():
    assert parse_day("day", "2026-03-31") == parse_day("day", date(2026, 3, 31)) == date(2026, 3, 31)
    with pytest.raises(ParameterError, match=r"^since: "):
        parse_day("since", "9999-12-31")
