import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect

from tests.browsing import chromium, walk, watched_page
from venuerank.airflow.environment import airflow_environment, shipped

VISIT = {"checkins": [{"user_id": "guest", "venue_id": "v1", "time": "2025-06-30T12:00"}]}


@pytest.mark.parametrize(
    "path", ["/", "/operations", "/releases/1", "/api/recommendations", "/api/health", "/openapi.json"]
)
def test_an_anonymous_request_is_refused(airflow, path):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        refusal = requests.get(f"{airflow.url}/venuerank{path}", headers=headers, timeout=120)
        assert (refusal.status_code, "Sign in to Airflow" in refusal.text) == (401, True)


def test_a_viewer_reads_and_only_an_editor_changes(airflow):
    viewer, admin, base = airflow.session("viewer"), airflow.session("admin"), f"{airflow.url}/venuerank"
    assert viewer.get(f"{base}/api/recommendations?user=diner-001").json()["list"] == "personal"
    assert "<button name=" not in viewer.get(f"{base}/flags").text
    assert "<button name=" in admin.get(f"{base}/flags").text
    assert viewer.post(f"{base}/flags", data={"subject": "r1", "verdict": "clear"}).status_code == 403
    assert viewer.post(f"{base}/api/events", json=VISIT).status_code == 403
    assert admin.post(f"{base}/api/events", json=VISIT).json()["checkins"] == 1


def test_airflows_cookie_does_not_serve_a_post_from_another_site(airflow):
    cookies = {"_token": airflow.session().headers["Authorization"].removeprefix("Bearer ")}

    def status(origin):
        address = f"{airflow.url}/venuerank/api/events"
        return requests.post(
            address, json={}, cookies=cookies, headers={"Origin": origin}, timeout=120
        ).status_code

    assert (status(airflow.url), status("https://other.example")) == (200, 403)


def test_every_page_works_inside_airflow(airflow):
    with chromium() as browser, watched_page(browser, airflow.url) as page:
        page.goto(f"{airflow.url}/venuerank/releases/1")
        page.get_by_role("link", name="Sign in").click()
        page.locator("[name=username]").fill("admin")
        page.locator("[name=password]").fill(airflow.passwords["admin"])
        page.locator("[type=submit]").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Release 1")
        page.goto(airflow.url)
        page.locator("a[href$='/plugin/venuerank']").click()
        walk(page.frame_locator("iframe"))


def test_loading_the_plugin_loads_nothing_of_the_app(airflow_workspace):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); sys.exit('venuerank' in sys.modules)"
    command = [sys.executable, "-c", script, shipped("plugins") / "venuerank_plugin.py"]
    subprocess.run(command, env=airflow_environment(airflow_workspace, 8080), check=True)
