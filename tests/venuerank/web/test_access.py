import stat

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from venuedata.errors import UserError
from venuerank.web.app import MAX_BODY_BYTES
from venuerank.web.tokens import COOKIE, TokenGate, token_file
from venuerank.workspace import Workspace

PERSONAL = [
    "/api/recommendations?user=diner-001",
    "/api/recommendations?model=popularity",
    "/api/signals",
    "/api/explanations/v1",
    "/",
    "/venues/v1",
    "/operations",
    "/flags",
    "/signals",
    "/releases/1",
]
SHARED = [
    "/api/recommendations?recent=v1;v2&query=cosy",
    "/api/venues/v1",
    "/api/venues?q=a",
    "/api/lists/overall",
]
OWN_PAGE = {"sec-fetch-site": "same-origin"}


def private_token(workspace):
    return token_file(workspace, "token").read_text().strip()


@pytest.fixture(scope="module")
def local(town, client_of):
    return client_of(town)


@pytest.fixture
def signed_in(town, client_of):
    client = client_of(town)
    assert client.post("/sign-in", data={"token": private_token(town)}, headers=OWN_PAGE).status_code == 303
    return client


def test_on_loopback_one_reads_without_a_token_but_does_not_write(local):
    assert {path: local.get(path).status_code for path in PERSONAL + SHARED} == dict.fromkeys(
        PERSONAL + SHARED, 200
    )
    refusal = local.post("/api/events", json={})
    assert (refusal.status_code, refusal.headers["www-authenticate"]) == (401, "Bearer")
    assert (
        local.post("/flags", data={"subject": "r1", "verdict": "clear"}, headers=OWN_PAGE).status_code == 401
    )


@pytest.mark.parametrize(
    "host", ["other.example", "127.0.0.1.other.example:8000", "localhost@other.example", ""]
)
def test_an_unknown_host_name_is_refused(local, host):
    refusal = local.get("/api/days", headers={"host": host})
    assert refusal.status_code == 400
    assert "web.hosts" in refusal.json()["detail"]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "[::1]:8000"])
def test_loopback_names_are_known(local, host):
    assert local.get("/api/days", headers={"host": host}).status_code == 200


def test_a_request_that_came_through_a_proxy_needs_a_token(local):
    assert local.get("/api/days", headers={"x-forwarded-for": "203.0.113.9"}).status_code == 401


def test_naming_a_host_makes_every_request_need_a_token(home, client_of):
    (home / "venuerank.toml").write_text('[web]\nhosts = ["Guide.example"]\n')
    workspace, named = Workspace.open(), {"host": "guide.example"}
    assert client_of(workspace).get("/api/days").status_code == 401
    assert client_of(workspace).get("/api/days", headers=named).status_code == 401
    assert client_of(workspace, "token").get("/api/days", headers=named).status_code == 200


def test_beyond_loopback_every_route_but_the_monitors_and_the_sign_in_needs_a_token(town, client_of):
    stranger = client_of(town, loopback=None)
    paths = [path.format(venue_id="v1", name="overall") for path in stranger.app.openapi()["paths"]]
    answered = {
        path for path in [*paths, *PERSONAL, "/docs", "/sign-in"] if stranger.get(path).status_code == 200
    }
    assert answered == {"/api/health", "/api/alive", "/sign-in"}
    assert stranger.get("/api/health").json() == {"ok": True, "release": None, "day": None, "problems": []}
    assert 'href="/sign-in?next=%2Foperations"' in stranger.get("/operations").text
    owner = client_of(town, "token", loopback=None)
    assert owner.get(PERSONAL[0], headers={"host": "192.0.2.7:8000"}).json()["list"] == "personal"


def test_the_public_token_reads_only_what_is_not_personal(town, client_of):
    public = client_of(town, "public-token", loopback=None)
    assert {path: public.get(path).status_code for path in PERSONAL} == dict.fromkeys(PERSONAL, 403)
    assert public.post("/api/events", json={}).status_code == 403
    for path in SHARED:
        answer = public.get(path)
        assert (answer.status_code, "diner-" in answer.text) == (200, False)


def test_another_site_may_read_answers_only_with_the_public_token(town, local, client_of):
    asking = {"origin": "https://app.example", "access-control-request-method": "GET"}
    assert (
        local.options("/api/days", headers=asking).headers["access-control-allow-headers"] == "authorization"
    )
    clients = (client_of(town, "public-token"), client_of(town, "token"), local)
    assert [client.get("/api/days").headers.get("access-control-allow-origin") for client in clients] == [
        "*",
        None,
        None,
    ]


@pytest.mark.parametrize("token", [b"wrong", b"", "mañana".encode()])
def test_a_wrong_token_is_refused_even_where_none_is_needed(local, token):
    assert local.get("/api/days", headers={"authorization": b"Bearer " + token}).status_code == 401


def test_tokens_are_generated_once_for_the_owner_alone(workspace):
    TokenGate(workspace, None)
    first = private_token(workspace)
    TokenGate(workspace, None)
    assert private_token(workspace) == first
    assert {stat.S_IMODE(file.stat().st_mode) for file in workspace.folder("secrets").iterdir()} == {0o600}


def test_a_token_may_come_from_the_environment(workspace, client_of, monkeypatch):
    monkeypatch.setenv("VENUERANK_TOKEN", "a-long-enough-token")
    headers = {"authorization": "Bearer a-long-enough-token"}
    assert client_of(workspace).post("/api/events", json={}, headers=headers).status_code == 200
    monkeypatch.setenv("VENUERANK_PUBLIC_TOKEN", "a-long-enough-token")
    with pytest.raises(UserError, match="same as the private"):
        TokenGate(workspace, None)
    monkeypatch.setenv("VENUERANK_TOKEN", "short")
    with pytest.raises(UserError, match="VENUERANK_TOKEN must be at least 16"):
        TokenGate(workspace, None)


def test_only_the_private_token_signs_in(town, local):
    for token in ("", "wrong", token_file(town, "public-token").read_text()):
        refusal = local.post("/sign-in", data={"token": token}, headers=OWN_PAGE)
        assert (refusal.status_code, refusal.headers.get("set-cookie")) == (401, None)


def test_the_cookie_does_not_hold_the_token_and_ends_on_signing_out(town, signed_in):
    assert private_token(town) not in signed_in.cookies[COOKIE]
    assert signed_in.post("/api/events", json={}, headers=OWN_PAGE).status_code == 200
    signed_in.post("/sign-out", headers=OWN_PAGE)
    assert signed_in.post("/api/events", json={}, headers=OWN_PAGE).status_code == 401


def test_another_homes_cookie_is_worth_nothing(signed_in, workspace, client_of):
    other = client_of(workspace)
    other.cookies = signed_in.cookies
    assert other.post("/api/events", json={}, headers=OWN_PAGE).status_code == 401


def test_a_cookie_counts_for_a_change_only_from_the_sites_own_pages(signed_in):
    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return signed_in.post("/api/events", json={}, headers=named).status_code

    assert status(origin="http://127.0.0.1:8000") == 200
    assert status(sec_fetch_site="cross-site") == status(sec_fetch_site="same-site") == 403
    assert status(origin="http://127.0.0.1:9000") == status(origin="null") == status() == 403


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("/flags?verdict=any", "/flags?verdict=any"),
        ("//other.example", "/"),
        ("/\\other.example", "/"),
        ("https://other.example", "/"),
    ],
)
def test_signing_in_leads_back_only_to_this_site(town, client_of, asked, given):
    answer = client_of(town).post("/sign-in", params={"next": asked}, data={"token": private_token(town)})
    assert answer.headers["location"] == given


def test_an_oversized_request_is_refused(town, client_of):
    owner = client_of(town, "token")
    json = {"content-type": "application/json"}
    assert owner.post("/api/events", content=b" " * (MAX_BODY_BYTES + 1), headers=json).status_code == 413
    assert owner.get("/api/recommendations?recent=" + "x" * 61_000).status_code == 414


def test_pages_and_refusals_allow_no_outside_script_and_no_caching(local):
    for path in ("/", "/nowhere", "/api/days"):
        headers = local.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'self'; img-src 'self' data:;")
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "same-origin")


def test_every_link_stays_under_a_mount_prefix(local):
    outer = FastAPI()
    outer.mount("/a/b", local.app)
    client = TestClient(outer, "http://127.0.0.1")
    for path in ("/", "/lists", "/venues?q=a", "/venues/v1", "/operations", "/flags", "/releases/1", "/docs"):
        nodes = LexborHTMLParser(client.get(f"/a/b{path}").text).css("*")
        links = {node.attributes.get(name) for node in nodes for name in ("href", "src", "action")} - {None}
        assert {link for link in links if not link.startswith("/a/b/")} == {"#main"}
    assert client.get("/a/b/openapi.json").json()["servers"] == [{"url": "/a/b"}]
