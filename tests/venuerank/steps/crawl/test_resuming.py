import subprocess
import sys
import threading

import pytest
import sqlalchemy as sa

from crawler.options import Site
from tests.facts import snapshot
from tests.sites import Reply, jsonld, links, review, town, venue
from venuerank.steps.crawl import crawl_site
from venuerank.store import crawls, schema


def test_a_second_crawl_downloads_only_what_changed(serve, crawl, any_workspace):
    site = serve(town(3))
    dated = {"ETag": None, "Last-Modified": "Sat, 01 Mar 2025 10:00:00 GMT"}
    site.pages["/v/2"] = Reply(site.pages["/v/2"], headers=dated)
    assert crawl(site, into=any_workspace)["reviews"] == 6
    counts = crawl(site, into=any_workspace)
    assert (site.downloads, counts["unchanged"], counts["reviews"]) == ([], 4, 0)
    site.pages["/v/1"] = jsonld(venue("Venue 1", review("New"), review("Reworded", "Diner 0")))
    counts = crawl(site, into=any_workspace)
    assert (site.downloads, counts["reviews"], counts["reviews_updated"]) == (["/v/1"], 1, 1)
    assert snapshot(any_workspace).reviews.height == 7


def test_changing_the_recipe_reads_the_pages_again_and_doubles_nothing(serve, crawl, workspace):
    page = '<div id="r1"><b>Ann</b><p>The dumplings were worth the queue.</p><i>2025-03-01</i></div>'
    site = serve({"/": jsonld(venue()) + page})
    rules = {"each": "div", "text": "p"}
    assert crawl(site)["reviews"] == 0
    assert crawl(site, recipe={"review": rules})["reviews"] == 1
    counts = crawl(site, recipe={"review": rules | {"id": "@id", "author": "b", "date": "i"}})
    assert (counts["reviews"], counts["reviews_updated"]) == (0, 1)
    assert snapshot(workspace).reviews["precision"].to_list() == ["day"]


def test_a_limit_on_pages_spreads_a_round_over_runs(serve, crawl):
    site = serve(town(7))
    asked = []
    for _ in range(3):
        crawl(site, options={"max_pages": 3})
        assert len(site.paths) <= 3
        asked += site.paths
    assert sorted(asked) == sorted(site.pages)
    assert crawl(site)["unchanged"] == len(site.paths) == 8


def test_dead_and_forbidden_links_do_not_hold_a_round_up(serve, crawl):
    site = serve(town(1) | {"/robots.txt": "User-agent: *\nDisallow: /x"})
    site.pages["/"] = links(*(f"/{kind}{n}" for kind in ("x", "dead") for n in range(6)), "/v/0")
    assert sum(crawl(site, options={"max_pages": 5})["venues"] for _ in range(2)) == 1


def test_a_round_that_takes_days_still_checks_its_first_pages(serve, crawl, workspace):
    site = serve(town(20))
    crawl(site, options={"max_pages": 6})
    with workspace.store.writing() as connection:
        connection.execute(crawls.pages.update().values(checked=crawls.pages.c.checked - 86_400))
        connection.execute(
            crawls.crawls.update().values(round_started=crawls.crawls.c.round_started - 86_400)
        )
    assert crawl(site, options={"max_pages": 6})["pages"] == 3
    assert "/" in site.paths


def test_a_killed_crawl_goes_on_where_it_stopped(serve, workspace, venuerank):
    site = serve(town(8))
    reached, released, page = threading.Event(), threading.Event(), site.pages["/v/7"]
    site.pages["/v/7"] = lambda _: (reached.set(), released.wait(60), page)[2]
    command = [sys.executable, "-m", "venuerank", "crawl", site.url, "--delay", "0.25"]
    with subprocess.Popen(command) as process:
        assert reached.wait(60)
        process.kill()
    released.set()
    with workspace.store.reading() as connection:
        done = {url.removeprefix(site.url) for url in connection.scalars(sa.select(crawls.pages.c.url))}
    site.requests.clear()
    venuerank("crawl", site.url, "--delay", "0")
    assert len(done) > 1 and sorted(site.paths) == sorted(site.pages.keys() - done)
    assert snapshot(workspace).reviews.height == 16


def test_an_interrupt_ends_a_long_wait(serve, workspace):
    interrupt = threading.Event()
    site = serve({"/robots.txt": lambda _: (interrupt.set(), "")[1]})
    with pytest.raises(KeyboardInterrupt):
        crawl_site(workspace, Site(name="eats", urls=[site.url], delay=500), interrupt=interrupt)
    assert site.paths == []


def test_pages_behind_a_failing_one_are_still_checked(serve, crawl):
    site = serve(town(2))
    crawl(site)
    site.pages |= {"/": Reply(status=500), "/v/0": town(1, reviews=3)["/v/0"]}
    assert crawl(site)["reviews"] == 1


def test_a_page_with_a_review_from_tomorrow_is_read_again(serve, crawl, workspace):
    tomorrow = workspace.today().fromordinal(workspace.today().toordinal() + 2)
    site = serve({"/": jsonld(venue("A", review(date=str(tomorrow))))})
    for _ in range(2):
        assert crawl(site)["skipped"] == {"dated in the future": 1}


def test_forgotten_pages_bring_back_what_was_deleted(serve, crawl, any_workspace):
    site = serve(town(2))
    crawl(site, into=any_workspace)
    with any_workspace.store.writing() as connection:
        connection.execute(schema.reviews.delete())
        crawls.forget_pages(connection, "eats")
    assert crawl(site, into=any_workspace)["reviews"] == 4
