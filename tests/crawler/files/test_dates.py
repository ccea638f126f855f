from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.files.dates import DateColumn
from crawler.files.sheets import ROW, SAMPLE_ROWS
from venuedata.errors import UserError

SPELLINGS = {
    "2021-03-14T19:30:05.123+05:30": "2021-03-14T19:30:05+05:30",
    "2021-03-14 19:30:05 -0400": "2021-03-14T19:30:05-04:00",
    "2021-03-14 19:30:05+01": "2021-03-14T19:30:05+01:00",
    "2021-03-14 19:30 UTC": "2021-03-14T19:30:00Z",
    "2021-03-14 19:30 EDT": "2021-03-14T19:30:00-04:00",
    "2021/3/14 7:30 PM": "2021-03-14T19:30:00",
    "3/14/21 12:05 a.m.": "2021-03-14T00:05:00",
    "Sun Mar 14 19:30:05 +0000 2021": "2021-03-14T19:30:05Z",
    "March 14, 2021 at 7:30pm": "2021-03-14T19:30:00",
    "14 mars 2021": "2021-03-14",
    "14-Mar-21": "2021-03-14",
    "2021年3月14日": "2021-03-14",
    "20210314": "2021-03-14",
    "44269": "2021-03-14",
    "44269,8125": "2021-03-14T19:30:00",
    "1615750205": "2021-03-14T19:30:05Z",
    "1615750205123": "2021-03-14T19:30:05Z",
    "March 2021": "2021-03",
    "03/2021": "2021-03",
    "2021": "2021",
}
UNREADABLE = ["2021-02-30", "2021-03-14 25:61", "0000-00-00", "3 weeks ago", "March 14", "5", "soon"]


def times(read, cells, **options):
    result = read("user_id;venue_id;date\n" + "".join(f"u;v;{cell}\n" for cell in cells), **options)
    return [checkin.get("time") for checkin in result.checkins], result.blanked


def test_each_spelling_gives_its_time_and_precision(read):
    assert times(read, SPELLINGS) == (list(SPELLINGS.values()), {})


def test_an_unreadable_date_is_blanked_and_counted(read):
    assert times(read, [*UNREADABLE, "n/a", ""]) == ([None] * 9, {"time": 7})


def test_one_date_settles_the_order_for_every_spelling_however_late_it_comes(read):
    found, _ = times(read, ["01/02/2024", "1-2-24 09:00", *["2024-01-05"] * SAMPLE_ROWS, "13.02.2024"])
    assert found[:2] == ["2024-02-01", "2024-02-01T09:00:00"]
    assert times(read, ["01.02.2024", "2/13/2024"])[0] == ["2024-01-02", "2024-02-13"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/03/2024", "01/02/2024"], '"01/02/2024" in row 3 may have'),
        (["13/02/2024", "02/13/2024"], '"13/02/2024" in row 2 has the day first, but "02/13/2024" in row 3'),
    ],
)
def test_doubt_stops_the_import_until_the_order_is_given(read, cells, cause):
    with pytest.raises(UserError, match=f"{cause}.*--dates day-first"):
        times(read, cells)
    assert times(read, cells, dates="month-first")[0][1] in ("2024-01-02", "2024-02-13")


def test_a_date_and_a_time_in_two_columns_are_one(read):
    result = read("user,venue_id,time,date\nu,v,19:30,2021-03-14\nu,v,,2021-03-15\n")
    assert [checkin["time"] for checkin in result.checkins] == ["2021-03-14T19:30:00", "2021-03-15"]


def column(cells, order=None):
    rows = pl.DataFrame({"time": cells}, {"time": pl.String}).with_row_index(ROW)
    return DateColumn("file", order, lambda: [rows]).read(rows)["clock"].to_list()


@given(
    st.lists(st.integers(3 * 10**8, 3 * 10**9), min_size=1),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%d.%m.%y, %I:%M:%S %p", "%Y/%m/%d %T%z"]),
)
def test_any_time_is_read_as_it_was_written(moments, form):
    assert (
        column([datetime.fromtimestamp(moment, UTC).strftime(form) for moment in moments], "day-first")
        == moments
    )


@given(st.lists(st.text("0123456789-/.:+, TZe٣", max_size=25), min_size=1))
def test_no_text_crashes_the_reader(cells):
    assert len(column(cells, "month-first")) == len(cells)
