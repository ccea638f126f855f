import json

import pytest

from tests.facts import load

TABLES = ("venues", "reviews", "checkins")
HEADERS = {
    "venues": "venue_id,name,categories,tags,lat,lon,address,city,phone,price,hours,closed,site_rating,"
    "site_rating_count,url,source,aliases",
    "reviews": "review_id,user_id,venue_id,time,rating,text,url,source,flagged",
    "checkins": "user_id,venue_id,time",
    "signals": "rule,time,venue_id,user_id,evidence",
}


@pytest.mark.parametrize("table", HEADERS)
def test_an_empty_home_gives_headers(venuerank, table):
    assert venuerank("export", table).out == HEADERS[table] + "\n"


def test_exports_import_again_unchanged(any_workspace, venuerank, two_guides, save, monkeypatch, tmp_path):
    def exports():
        return {table: venuerank("export", table).out for table in TABLES}

    two_guides()
    posted = {"review_id": "1.0", "venue_id": "-4-Mz", "text": " cafe\u0301\r\n", "rating": 4.111}
    load(any_workspace, "api", venues=[{"venue_id": "x", "name": "A\xa0B", "price": "?"}], reviews=[posted])
    first = exports()
    assert "'=Al" in first["venues"]
    files = [save(f"out/{table}.csv", text) for table, text in first.items()]
    assert venuerank("import", *files).out.endswith("added 0 venues, 0 reviews, 0 check-ins.\n")
    assert exports() == first

    monkeypatch.setenv("VENUERANK_HOME", str(tmp_path / "empty"))
    monkeypatch.delenv("VENUERANK_DATABASE_URL", raising=False)
    venuerank("import", *files)
    again = exports()
    assert all(sorted(again[table].splitlines()) == sorted(first[table].splitlines()) for table in TABLES)


def test_a_day_sees_nothing_later(venuerank, two_guides):
    two_guides()
    assert [
        venuerank("export", "reviews", "--day", day).out.count("\n") for day in ("2020-06-30", "2020-07-01")
    ] == [3, 5]


def test_a_published_home_exports_its_signals_flags_and_rankings(town_home, venuerank, exported):
    assert set(exported("reviews", "flagged")) == {"true", "false"}
    time, evidence = exported("signals", "time", "evidence")[-1]
    assert time.startswith("2025-") and json.loads(evidence)
    shared, personal = (venuerank("export", "rankings", *flag).out for flag in ([], ["--personal"]))
    assert shared.startswith("day,list,user_id,rank,venue_id,score\n")
    assert ",overall,,1," in shared and ",personal," not in shared
    assert personal.startswith(shared) and ",personal,diner-000,1," in personal
