import csv
import json
import os

import pytest

from venuerank.guide import Guide

pytestmark = pytest.mark.usefixtures("town_home")

CLEAN = "query_id,user_id,at,lat,lon,revisits\n007,diner-003,2025-06-30T19:00,54.5,-3.25,true\nb,,,,,\n"
SAVED = (
    "\ufeffMy queries\r\n\r\nQuery ID;User_ID;At;Lat;Lon;Revisits\r\n"
    "007; diner-003 ;30.06.2025 19:00;54,5;-3,25;TRUE\r\n;;;;;\r\nb;;;;;\r\n"
)


@pytest.fixture
def batch(venuerank, tmp_path):
    def run(text, *options, fails=False):
        (tmp_path / "queries.csv").write_text(text, "utf-8", newline="")
        return venuerank("recommend", "--batch", tmp_path / "queries.csv", *options, fails=fails)

    return run


def test_recommend_prints_reasons_and_the_json_of_the_api(venuerank):
    answer = json.loads(venuerank("recommend", "--user", "diner-003", "-k", 2, "--json").out)
    assert (answer["list"], [venue["rank"] for venue in answer["venues"]]) == ("personal", [1, 2])
    printed = venuerank("recommend", "--user", "diner-003", "-k", 2).out
    assert all(text in printed for venue in answer["venues"] for text in [venue["name"], *venue["reasons"]])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--near", "north"), "near:"),
        (("--model", "magic"), 'model: there is no "magic"'),
        (("--day", "2020-01-01"), "Nothing is published for 2020-01-01"),
        (("--batch", "no-such.csv"), "no-such.csv"),
    ],
)
def test_a_mistake_is_one_line(venuerank, options, cause):
    outcome = venuerank("recommend", *options, fails=True)
    assert cause in outcome.err and outcome.err.count("\n") == 1 and not outcome.out


def test_a_batch_ranks_as_live_queries_do(batch):
    guide = Guide()
    live = {
        "007": guide.recommend("diner-003", at="2025-06-30T19:00", near="54.5,-3.25", revisits=True, k=3),
        "b": guide.recommend(k=3),
    }
    header, *rows = csv.reader(batch(CLEAN, "-k", 3).out.splitlines())
    assert header == ["query_id", "rank", "venue_id", "score"]
    assert [(id_, int(rank), venue, float(score)) for id_, rank, venue, score in rows] == [
        (id_, venue.rank, venue.venue_id, venue.score)
        for id_, answer in live.items()
        for venue in answer.venues
    ]


def test_a_file_saved_by_a_spreadsheet_gives_the_same(batch):
    assert batch(SAVED).out == batch(CLEAN).out


def test_a_pipe_gives_the_same(batch, venuerank):
    reading, writing = os.pipe()
    os.write(writing, CLEAN.encode())
    os.close(writing)
    assert venuerank("recommend", "--batch", f"/dev/fd/{reading}").out == batch(CLEAN).out
    os.close(reading)


def test_a_long_batch_has_one_header_and_an_empty_one_has_no_more(batch, monkeypatch):
    whole = batch(CLEAN).out
    monkeypatch.setattr("venuerank.serving.batch.ROWS_AT_ONCE", 1)
    assert batch(CLEAN).out == whole
    assert batch("query_id,user_id\n").out == "query_id,rank,venue_id,score\n"


def test_a_misspelt_column_is_reported_and_a_formula_stays_text(batch):
    outcome = batch("query_id,usr_id\n=1+1,diner-003\n")
    assert "not read: usr_id" in outcome.err and "\n'=1+1,1," in outcome.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("query_id,at\n1,\n\n2,teatime\n", 'line 4, column at: "teatime"'),
        ("query_id,lat,lon\n1,54.5,\n", "line 2, column lat,lon"),
        ("query_id,user_id\n1,a\n,b\n", "line 3, column query_id: it is blank"),
        ("query_id,user_id\n1,a\n1,b\n", "is also on line 2"),
        ("query_id,at\n1,01/02/2025 19:00\n", "the order of day and month"),
        ("user_id,at\na,\n", "needs a column named query_id"),
        ("", "needs a column named query_id"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_written(batch, text, cause):
    outcome = batch(text, fails=True)
    assert cause in outcome.err and not outcome.out


def test_explain_takes_a_name_and_says_why_a_venue_is_left_out(venuerank):
    best = Guide().recommend().venues[0]
    assert (
        f"({best.venue_id}) ranks 1 of 24 in the overall list" in venuerank("explain", best.name.upper()).out
    )
    assert "already visited" in venuerank("explain", best.venue_id, "--recent", best.venue_id).out
    assert f"the closest are {best.venue_id}" in venuerank("explain", best.name[:-1], fails=True).err
