"""The pages in a real browser."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browsing import chromium, served, walk, watched_page
from tests.facts import load
from venuerank.pipeline import run
from venuerank.web.tokens import token_file
from venuerank.workspace import Workspace

MARKUP = '<img src=x onerror="throw 1">\'</script>'
ODD_ID = 'a/b?c#d "<e>" %41'
ARABIC = "مطعم الشام"
PHONE = {"width": 360, "height": 740}
PAGES = [
    "/",
    "/lists",
    "/venues?q=a",
    "/venues/v1",
    "/operations",
    "/flags",
    "/signals",
    "/releases/1",
    "/sign-in",
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(town):
    with served(town) as address:
        yield address


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    """Markup in every field of one venue, an Arabic venue, and one with nothing but an id. No dates."""
    home = tmp_path_factory.mktemp("odd")
    (home / "venuerank.toml").write_text('model = "popularity"\n[web]\ntiles = ""\n')
    workspace = Workspace.open(home)
    fields = dict.fromkeys(("name", "address", "city", "phone", "price", "hours"), MARKUP)
    venues = [
        {
            "venue_id": ODD_ID,
            "lat": 1,
            "lon": 1,
            "categories": [MARKUP],
            "url": "javascript:throw 1",
            **fields,
        },
        {"venue_id": "sham", "name": ARABIC, "url": "https://sham.example/menu"},
    ]
    reviews = [
        {
            "user_id": f"{MARKUP}{number}",
            "venue_id": venue_id,
            "text": f"Great pizza {MARKUP}",
            "url": "javascript:throw 1",
        }
        for number, venue_id in enumerate([ODD_ID] * 6 + ["bare"])
    ]
    load(workspace, venues=venues, reviews=reviews)
    run(workspace)
    with served(workspace) as address:
        yield address


def test_every_page_works_after_signing_in(browser, site, town):
    with watched_page(browser, site) as page:
        page.goto(f"{site}/operations")
        expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
        page.get_by_role("link", name="Sign in").click()
        page.get_by_label("Token").fill(token_file(town, "token").read_text())
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{site}/operations")
        page.goto(site)
        walk(page)


def test_a_query_is_made_by_keyboard_and_kept_in_the_address(browser, site):
    with watched_page(browser, site) as page:
        page.goto(site)
        for key in ("Tab", "Enter", "Tab"):  # past the header, by the skip link
            page.keyboard.press(key)
        page.keyboard.type("friendly staff\n")
        page.wait_for_url(re.compile(r"/\?query=friendly\+staff(#main)?$"))
        page.locator("#map").press("Enter")
        page.wait_for_url(re.compile("query=friendly.staff&near="))
        ranked = page.locator(".card h3").all_inner_texts()
        page.reload()
        expect(page.locator(".card h3")).to_have_text(ranked)
        expect(page.get_by_label("What do you feel like?")).to_have_value("friendly staff")
        assert ranked


def test_a_mistake_is_shown_at_its_field_and_the_rest_is_kept(browser, site):
    with watched_page(browser, site) as page:
        assert page.goto(f"{site}/?query=soup&near=here").status == 422
        expect(page.get_by_role("alert")).to_contain_text("LAT,LON")
        expect(page.get_by_label("Near")).to_be_focused()
        expect(page.get_by_label("What do you feel like?")).to_have_value("soup")


def test_every_page_fits_a_phone_and_follows_the_dark_setting(browser, site):
    with watched_page(browser, site, viewport=PHONE, color_scheme="dark") as page:
        for path in PAGES:
            page.goto(site + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        expect(page.locator("body")).to_have_css("background-color", "rgb(23, 21, 19)")


def test_foreign_text_stays_text_on_cards_in_popups_and_in_links(browser, odd_site):
    with watched_page(browser, odd_site) as page:
        page.goto(odd_site)
        expect(page.locator(".card h3", has_text=MARKUP)).to_be_visible()
        page.locator(".pin").click()
        popup = page.locator(".leaflet-popup-content a")
        expect(popup).to_have_text(MARKUP)
        assert page.locator("main img").count() == 0
        popup.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        assert page.locator("main img, [href^=javascript]").count() == 0


def test_venues_with_an_arabic_name_or_no_name_read_well(browser, odd_site):
    with watched_page(browser, odd_site) as page:
        page.goto(f"{odd_site}/venues/sham")
        expect(page.get_by_text(ARABIC)).to_have_css("direction", "rtl")
        expect(page.get_by_role("link", name="sham.example")).to_have_attribute(
            "href", "https://sham.example/menu"
        )
        page.goto(f"{odd_site}/venues/bare")
        expect(page.get_by_role("heading", level=1)).to_have_text("Venue bare")
        expect(page.locator("#map, .stars")).to_have_count(0)


def test_an_empty_home_says_what_to_do_on_each_page(workspace, client_of):
    client = client_of(workspace)
    for path in ("/", "/lists", "/venues?q=a", "/venues/v1", "/operations"):
        assert "venuerank run" in client.get(path).text
    assert [client.get(path).status_code for path in ("/", "/flags", "/signals", "/releases/1")] == [
        200,
        200,
        200,
        404,
    ]


def test_the_tile_server_learns_no_query_and_the_map_outlives_its_failure(browser, town_home):
    referrers = []

    class NoTiles(BaseHTTPRequestHandler):
        def do_GET(self):
            referrers.append(self.headers["Referer"])
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), NoTiles) as tiles:
        threading.Thread(target=tiles.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{tiles.server_port}"
        (town_home / "venuerank.toml").write_text(f'[web]\ntiles = "{origin}/{{z}}/{{x}}/{{y}}.png"\n')
        with served(Workspace.open()) as site, watched_page(browser, site, origin) as page:
            page.goto(f"{site}/?user=diner-001")
            page.wait_for_function("() => document.querySelector('.leaflet-tile')?.complete")
            expect(page.locator(".pin")).to_have_count(10)
        tiles.shutdown()
    assert set(referrers) == {f"{site}/"}
