import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import requests

from tests.browsing import served
from venuerank.steps.publish import publish
from venuerank.workspace import Workspace


@pytest.fixture(scope="module")
def client(town, client_of):
    return client_of(town)


def test_recommendations_are_those_of_the_command_line(town_home, venuerank, client):
    venue = client.get("/api/venues/v1").json()
    wish = {
        "user": "diner-001",
        "at": "2025-07-02T19:00",
        "near": f"{venue['lat']},{venue['lon']}",
        "within": "30",
        "query": "friendly",
        "recent": "v2;v3",
        "model": "popularity",
    }
    options = [word for name, value in wish.items() for word in (f"--{name}", value)]
    printed = json.loads(venuerank("recommend", *options, "--revisits", "-k", 3, "--json").out)
    answer = client.get("/api/recommendations", params=wish | {"revisits": "true", "k": 3}).json()
    assert answer == printed
    assert [venue["rank"] for venue in answer["venues"]] == [1, 2, 3]


@pytest.mark.parametrize(
    ("address", "parameter"),
    [
        ("recommendations?k=0", "k"),
        ("recommendations?k=1001", "k"),
        ("recommendations?k=many", "k"),
        ("recommendations?near=91,0", "near"),
        ("recommendations?within=3", "within"),
        ("recommendations?at=teatime", "at"),
        ("recommendations?day=Monday", "day"),
        ("recommendations?model=oracle", "model"),
        ("recommendations?user_id=diner-001", "user_id"),
        ("venues", "q"),
        ("venues?q=" + "x" * 501, "q"),
        ("lists/overall?offset=-1", "offset"),
        ("signals?limit=0", "limit"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_is_named(client, address, parameter):
    refusal = client.get(f"/api/{address}")
    assert (refusal.status_code, refusal.json()["parameter"]) == (422, parameter)
    assert refusal.json()["detail"].startswith(parameter)


@pytest.mark.parametrize(
    ("address", "named"),
    [("venues/a/b", "a/b"), ("lists/best", "best"), ("lists?day=2001-01-01", "2001-01-01")],
)
def test_what_does_not_exist_is_named(client, address, named):
    refusal = client.get(f"/api/{address}")
    assert (refusal.status_code, named in refusal.json()["detail"]) == (404, True)


def test_pages_of_a_days_list_join_up(client):
    (day,) = client.get("/api/days").json()
    whole = client.get("/api/lists/overall").json()
    pages = [
        client.get(f"/api/lists/overall?day={day}&offset={offset}&limit=10").json()
        for offset in (0, 10, 20, 30)
    ]
    assert [venue for page in pages for venue in page["venues"]] == whole["venues"]
    assert whole["total"] == len(whole["venues"]) > 20


def test_a_venue_is_found_by_name_and_described(client):
    venue = client.get("/api/venues/v1").json()
    assert venue["aspects"] and venue["similar"] and venue["ratings"]
    assert client.get("/api/venues", params={"q": venue["name"]}).json()[0]["venue_id"] == "v1"
    assert client.get("/api/explanations/v1").json()["rank"] == venue["rank"]


def test_signals_are_filtered_and_paged(client):
    (campaign,) = client.get("/api/signals?rule=campaign&limit=1").json()["signals"]
    assert campaign["evidence"] and campaign["sentence"]
    at_venue = client.get(f"/api/signals?venue={campaign['venue_id']}").json()
    assert {signal["venue_id"] for signal in at_venue["signals"]} == {campaign["venue_id"]}
    rest = client.get(f"/api/signals?venue={campaign['venue_id']}&offset=1").json()
    assert (rest["signals"], rest["total"]) == (at_venue["signals"][1:], at_venue["total"])
    assert client.get("/api/signals?day=2020-01-01").json()["signals"] == []


def test_health_fails_when_the_release_is_stale(town_home, client, client_of):
    assert (client.get("/api/health").status_code, client.get("/api/health").json()["release"]) == (200, 1)
    (town_home / "venuerank.toml").write_text("stale_hours = 1e-9\n")
    stale = client_of(Workspace.open()).get("/api/health")
    assert (stale.status_code, "stale" in stale.json()["problems"][0]) == (503, True)


def test_an_empty_home_says_what_to_do(workspace, client_of):
    client = client_of(workspace)
    refusal = client.get("/api/recommendations")
    assert (refusal.status_code, "venuerank run" in refusal.json()["detail"]) == (404, True)
    assert (client.get("/api/health").status_code, client.get("/api/alive").status_code) == (503, 200)


def test_a_new_release_is_picked_up_with_no_failed_request(town_home):
    workspace, published = Workspace.open(), Event()

    def keep_asking(address):
        seen = []
        while not published.wait(0.02) or 2 not in seen:
            answer = requests.get(f"{address}/api/recommendations?user=diner-001", timeout=60)
            assert answer.status_code == 200, answer.text
            seen.append(answer.json()["release"])
            assert len(seen) < 3000
        return seen

    with served(Workspace.open()) as address, ThreadPoolExecutor(4) as pool:
        assert requests.get(f"{address}/api/lists", timeout=60).json()["release"] == 1
        clients = pool.map(keep_asking, [address] * 4)
        try:
            publish(workspace, workspace.today())
        finally:
            published.set()
        assert [seen[-1] for seen in clients] == [2] * 4
