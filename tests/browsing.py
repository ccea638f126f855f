"""A real server, a real browser, and one walk through every page, stand-alone or inside Airflow."""

import re
import shutil
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from venuerank.web.server import address_of, app_for, listen, server_of

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 90_000


@contextmanager
def served(workspace):
    """Yields the address, without its last slash. Requests made before the server is up wait for it."""
    with listen("127.0.0.1", 0) as listener:
        server = server_of(app_for(workspace, listener))
        address = address_of(listener).rstrip("/")
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    if (program := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not on PATH; install the system's chromium package.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, *origins, **options):
    """Fails if a script throws, the content policy blocks something, or any other origin is asked."""
    faults = []
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda asked: asked.url.startswith((*origins, "data:", "blob:")) or faults.append(asked.url),
        )
        page.on(
            "response", lambda got: "/static/" in got.url and got.status >= 400 and faults.append(got.url)
        )
        yield page
    assert not faults


def walk(view):
    """From Explore, on the published town, as someone who may edit. `view` is a page or a frame in one."""
    for visit in (_explore, _venue, _lists, _search, _operations, _reference):
        visit(view)


def _go(view, section):
    view.get_by_role("navigation", name="Pages").get_by_role("link", name=section).click()


def _explore(view):
    expect(view.get_by_role("heading", name="Best overall")).to_be_visible()
    expect(view.locator(".pin")).to_have_count(10)
    view.locator("[name=user]").fill("diner-001")
    view.get_by_label("When").fill("2025-07-02T19:00")
    view.get_by_role("button", name="Rank", exact=True).click()
    expect(view.get_by_role("heading", name="For user diner-001")).to_be_visible()
    expect(view.locator(".card .badge").first).to_contain_text("Open")
    expect(view.locator(".pin").first).to_be_visible()
    view.locator("#map").click(position={"x": 80, "y": 12})
    expect(view.locator(".here")).to_be_visible()
    expect(view.locator(".card .facts").first).to_contain_text(re.compile(r"\d k?m"))
    expect(view.locator("[name=user]")).to_have_value("diner-001")


def _venue(view):
    link = view.locator(".card h3 a").first
    name = link.inner_text()
    link.click()
    expect(view.get_by_role("heading", level=1)).to_contain_text(name)
    expect(view.get_by_role("rowheader", name="Food")).to_be_visible()
    expect(view.get_by_role("img", name="Mean stars over time")).to_be_visible()
    expect(view.get_by_role("heading", name="Why it ranks here")).to_be_visible()


def _lists(view):
    _go(view, "Lists")
    view.get_by_role("link", name="Next", exact=True).click()
    expect(view.locator(".card .rank").first).to_have_text("21")


def _search(view):
    name = view.locator(".card h3 a").first.inner_text()
    view.get_by_label("Find a venue").fill(name)
    view.get_by_label("Find a venue").press("Enter")
    expect(view.get_by_role("heading", level=1)).to_contain_text(name)
    expect(view.locator(".card h3").first).to_have_text(name)


def _operations(view):
    _go(view, "Operations")
    waiting = view.locator(".tiles a").last
    before = int(waiting.inner_text())
    view.get_by_role("button", name="Confirm", exact=True).first.click()
    expect(waiting).to_have_text(str(before - 1))
    view.get_by_role("link", name="All flagged reviews").click()
    view.get_by_role("link", name="Confirmed", exact=True).click()
    view.get_by_role("button", name="Undo").click()
    expect(view.get_by_text("Nothing here.")).to_be_visible()
    _go(view, "Operations")
    view.get_by_role("link", name="All signals").click()
    view.get_by_role("link", name="campaign", exact=True).and_(view.locator("td a")).first.click()
    expect(view.get_by_role("heading", level=1)).to_have_text("Signals: campaign")
    _go(view, "Operations")
    view.locator(".tiles a").first.click()
    expect(view.get_by_role("heading", level=1)).to_have_text(re.compile(r"Release \d+ Current"))
    expect(view.get_by_role("table")).to_contain_text("train")


def _reference(view):
    _go(view, "API")
    view.get_by_text("/api/days").click()
    view.get_by_role("button", name="Execute").click()
    expect(view.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")
