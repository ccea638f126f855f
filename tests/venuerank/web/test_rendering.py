from itertools import product

import pytest
from selectolax.lexbor import LexborHTMLParser

from venuerank.web.rendering import site_of


def test_a_card_says_each_thing_once_and_sets_quotations_apart(town, client_of):
    client = client_of(town)
    venue = client.get("/api/venues/v1").json()
    page = client.get("/", params={"at": "2025-07-02T19:00", "near": f"{venue['lat']},{venue['lon']}"})
    card = LexborHTMLParser(page.text).css_first(".card")
    assert card.text().count("Open until") == 1
    assert not any(word in card.css_first(".reasons").text() for word in ("away", "Rated", "“"))
    assert card.css_first(".reasons blockquote").text()


@pytest.mark.parametrize(
    ("link", "site"),
    [
        ("https://eats.example/a?b", "eats.example"),
        ("HTTP://eats.example", "eats.example"),
        ("javascript://eats.example/%0Aalert(1)", None),
        (" java\nscript:alert(1)", None),
        ("data:text/html,x", None),
        ("//eats.example", None),
        ("http://[", None),
        (None, None),
    ],
)
def test_only_web_addresses_become_links(link, site):
    assert site_of(link) == site


def test_a_mistyped_address_gets_a_page_and_never_a_server_error(town, client_of):
    client = client_of(town)
    addresses = ["/?user=", "/?k=", "/?day=", "/?at=", "/?model=", "/lists?offset=", "/lists/", "/venues?q="]
    addresses += [
        "/venues/",
        "/releases/",
        "/flags?offset=",
        "/flags?venue=",
        "/flags?verdict=",
        "/signals?rule=",
    ]
    for address, value in product(addresses, ["", "%00", "%ED%A0%80", "-1", "9" * 30, "x" * 600]):
        answer = client.get(address + value)
        assert answer.status_code in (200, 404, 422), address + value
        assert answer.headers["content-type"].startswith("text/html")
