import json
from dataclasses import replace

import polars as pl

from tests.facts import load, snapshot
from tests.town import small_town, town_rows
from venuerank.demo.sites import serving, site_pages
from venuerank.guide import Guide
from venuerank.workspace import Workspace

USER = "foodie-03"  # one of the campaign's accounts, so signals tell of them


def files_naming(home, text):
    def content(file):
        return pl.read_parquet(file).write_json().encode() if file.suffix == ".parquet" else file.read_bytes()

    return {
        file.relative_to(home).parts[0]
        for file in home.rglob("*")
        if file.is_file() and text.encode() in content(file)
    }


def test_a_forgotten_user_leaves_no_trace_and_stays_out(venuerank, town_home, tmp_path):
    visits = tmp_path / "visits.csv"
    visits.write_text(
        f"user_id,venue_id,time\n{USER},v1,2025-01-01\n{USER},v2,2999-01-01\nother,v1,2025-01-01\n"
    )
    venuerank("import", visits)
    workspace = Workspace.open()
    before = snapshot(workspace)
    assert {"store.sqlite", "rejects"} <= files_naming(town_home, USER)

    told = venuerank("forget", USER).out

    assert "1 review, 1 check-in," in told and "1 rejected row," in told and "backups are untouched" in told
    load(workspace, "api", **town_rows(small_town()))
    venuerank("import", visits)
    after = snapshot(workspace)
    assert after.reviews.equals(before.reviews.filter(pl.col("user_id") != USER))
    assert after.checkins["user_id"].to_list() == ["other"]
    assert files_naming(town_home, USER) == set()


def test_a_running_guide_stops_knowing_the_user(venuerank, town_home):
    guide = Guide()
    assert guide.recommend("diner-003").list == "personal"
    others = guide.recommend("diner-004").venues
    assert "releases" in files_naming(town_home, "diner-003")
    assert "1 release amended" in venuerank("forget", "diner-003").out
    assert guide.recommend("diner-003").list == "overall"
    assert len(guide.recommend("diner-004").venues) == len(others)
    assert files_naming(town_home, "diner-003") == set()
    assert json.loads(venuerank("recommend", "--user", "diner-003", "--json").out)["list"] == "overall"


def test_a_crawled_reviewer_is_found_by_profile_link(venuerank, any_workspace):
    town = small_town()
    town = replace(town, venues=town.venues[:2])
    authors = [
        review.author for review in town.reviews if review.site == "guide" and review.venue in town.venues
    ]
    pages = site_pages(town, "guide")
    with serving(pages) as site:
        (any_workspace.home / "venuerank.toml").write_text(
            f'[[sources]]\nname = "guide"\nurls = ["{site}"]\ndelay = 0'
        )
        venuerank("crawl")
        assert (
            "Nothing is stored"
            in venuerank("forget", "--source", "guide", "--name", "nobody", fails=True).err
        )
        venuerank("forget", "--source", "guide", "--profile", f"{site}people/{authors[0]}")
        pages.update({path: page.replace(authors[0], "renamed") for path, page in pages.items()})
        venuerank("crawl")
    assert snapshot(any_workspace).reviews.height == len(authors) - authors.count(authors[0])
