import pytest

from tests.facts import snapshot
from tests.sites import Reply, jsonld, links, redirect, town, venue
from venuerank.steps.crawl import BrokenSource
from venuerank.store.crawls import source_health


def health(workspace):
    with workspace.store.reading() as connection:
        return source_health(connection)["eats"]


def test_a_403_breaks_the_source_until_it_answers_again(serve, crawl, any_workspace):
    site = serve(town())
    crawl(site, into=any_workspace)
    good, home = health(any_workspace), site.pages["/"]
    assert (good.broken, good.last_good, good.counts["reviews"]) == (False, good.last_crawl, 12)
    site.pages["/"] = Reply(status=403)
    with pytest.raises(BrokenSource, match="status 403"):
        crawl(site, into=any_workspace)
    bad = health(any_workspace)
    assert (bad.broken, bad.last_good, bad.skipped) == (True, good.last_crawl, {"status 403": 1})
    site.pages["/"] = home
    crawl(site, into=any_workspace)
    assert not health(any_workspace).broken


def test_what_could_be_read_is_stored_before_the_source_is_reported(serve, crawl, workspace):
    site = serve(town() | {f"/v/{n}": Reply(status=403) for n in range(1, 6)})
    with pytest.raises(BrokenSource, match="refused 5 of 7"):
        crawl(site)
    assert snapshot(workspace).reviews.height == 2


@pytest.mark.parametrize(
    ("redesign", "message"),
    [
        (town(reviews=0), "0 reviews where there used to be 12"),
        (town(rating=None), "0 values of review rating"),
        (town(date="whenever"), "0 values of review date"),
        ({f"/v/{n}": "Are you a robot?" for n in range(6)}, "0 venues"),
        ({"/": "Scripts draw this page."}, "the site gave 0 venues"),
    ],
)
def test_a_fall_in_yield_stays_broken_until_it_is_accepted(serve, crawl, redesign, message):
    site = serve(town())
    crawl(site)
    site.pages |= redesign
    for _ in range(2):
        with pytest.raises(BrokenSource, match=message):
            crawl(site)
    crawl(site, accept=True)
    assert crawl(site)["pages"] == 0


def test_ordinary_changes_break_nothing(serve, crawl, workspace):
    site = serve(town(8, reviews=5))
    crawl(site)
    site.pages |= {"/v/0": Reply(status=404), "/v/1": jsonld(venue("Venue 1")), "/members": Reply(status=403)}
    site.pages["/"] += links("/members")
    crawl(site)
    for n in range(2, 8):
        site.pages |= {f"/new/{n}": site.pages[f"/v/{n}"], f"/v/{n}": redirect(f"/new/{n}", 301)}
    counts = crawl(site)
    assert (counts["venues"], counts["reviews"], health(workspace).broken) == (0, 0, False)


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt"),
        ({"/robots.txt": Reply(status=500)}, "robots.txt unavailable"),
        ({"/": redirect("/")}, "redirects in a loop"),
        ({}, "status 404"),
    ],
)
def test_a_site_that_cannot_be_read_says_why(serve, crawl, pages, message):
    with pytest.raises(BrokenSource, match=message):
        crawl(serve(pages))
