import csv
import io
import json

import pytest

from tests.facts import snapshot
from tests.sites import Reply, jsonld, redirect, review, town, venue

RECIPE = '[sources.recipe.venue]\nname = "h1"\n[sources.recipe.review]\neach = "li"\ntext = "p"\n'
PLAIN = "<h1>Blue Door</h1><li><p>Good soup.</p></li>"


def source(name, site):
    return f'[[sources]]\nname = "{name}"\nurls = ["{site.url}"]\n'


def test_one_failing_source_does_not_stop_the_others(serve, home, venuerank):
    blocked, plain = serve({"/": Reply(status=403)}), serve({"/": PLAIN})
    (home / "venuerank.toml").write_text(source("blocked", blocked) + source("plain", plain) + RECIPE)
    outcome = venuerank("crawl", "--delay", "0", fails=True)
    assert "plain: 1 pages read, 0 unchanged; 1 new venues, 1 new reviews" in outcome.out
    assert "status 403" in outcome.err.splitlines()[-1]
    assert "plain: 0 pages read, 1 unchanged" in venuerank("crawl", plain.url, "--delay", "0").out


def test_inspect_shows_what_a_crawl_stores_and_stores_nothing(serve, home, venuerank):
    said = review("Fine \u009b\u202e", date="2025-03-01T19:30:00")
    page = jsonld(venue("Café", said, servesCuisine="Thai", geo={"latitude": 40.7, "longitude": -74}))
    site = serve({"/": redirect("/v/1"), "/v/1": page})
    (home / "venuerank.toml").write_text("[crawl]\ndelay = 0")
    printed = venuerank("inspect", site.url).out
    assert "Café" in printed and "\u009b" not in printed and not (home / "store.sqlite").exists()
    venuerank("crawl", site.url)
    for table, (shown,) in json.loads(printed).items():
        (stored,) = csv.DictReader(io.StringIO(venuerank("export", table).out))
        assert list(shown) == list(stored)
        for name in shown.keys() & {"venue_id", "name", "categories", "time", "text", "url"}:
            assert shown[name] == stored[name]
    assert shown["time"] == "2025-03-01T19:30:00-05:00"


def test_inspect_tries_a_recipe_on_a_saved_page(serve, home, venuerank):
    (home / "venuerank.toml").write_text(source("plain", serve({})) + RECIPE)
    (page := home / "page.html").write_text(PLAIN)
    assert json.loads(venuerank("inspect", page).out) == {"venues": [], "reviews": []}
    found = json.loads(venuerank("inspect", page, "--source", "plain").out)
    assert (found["venues"][0]["name"], found["reviews"][0]["text"]) == ("Blue Door", "Good soup.")


def test_a_url_needs_no_settings(serve, workspace, venuerank):
    site = serve(town(2))
    venuerank("crawl", site.url, "--delay", "0")
    assert snapshot(workspace).reviews["source"].to_list() == [f"127.0.0.1-{site.server_port}"] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crawl"], "No site is configured"),
        (["crawl", "--source", "eats"], 'no site named "eats"'),
        (["crawl", "reviews"], "must start with http"),
        (["crawl", "--delay", "nan"], "--delay"),
        (["inspect", "missing.html"], "No such file"),
        (["inspect", "file:///page.html"], "must start with http"),
    ],
)
def test_mistakes_get_one_line(venuerank, arguments, message):
    (line,) = venuerank(*arguments, fails=True).err.splitlines()
    assert message in line
