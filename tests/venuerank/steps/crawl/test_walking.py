import gzip
import re
import threading

import pytest

from crawler.frontier import PATIENCE
from tests.sites import Reply, jsonld, links, redirect, review, town, venue


def number_in(handler):
    return int((re.findall(r"\d+", handler.path) or [1])[-1])


def sitemap(site, dates):
    entries = (
        f"<url><loc>{site.url}{path}</loc><lastmod>{day}</lastmod></url>" for path, day in dates.items()
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'


def test_only_the_sources_own_pages_are_asked_for(serve, crawl):
    other = serve({}, otherwise="page")
    site = serve(town(1) | {"/robots.txt": "User-agent: *\nDisallow: /admin", "/out": redirect(other.url)})
    site.pages["/"] += links(
        other.url, "/out", "/admin", "/a.jpg", "/v/0#top", "/v/0?utm_source=x", "tel:1", "/no"
    )
    site.pages["/"] += '<a href="/vote" rel="nofollow">vote</a>'
    counts = crawl(site)
    assert other.requests == []
    assert sorted(site.paths) == ["/", "/no", "/out", "/v/0"]
    assert (counts["pages"], counts["venues"], counts["reviews"]) == (2, 1, 2)
    reasons = [
        "on another host",
        "redirect to another host",
        "forbidden by robots.txt",
        "not a page",
        "status 404",
    ]
    assert counts["skipped"] == dict.fromkeys(reasons, 1)


def test_patterns_choose_links_and_paging_is_always_followed(serve, crawl):
    site = serve(town(3) | {"/?page=2": links("/v/2"), "/": links("/v/0", "/v/1", "/blog", "/?page=2")})
    crawl(site, follow=["/v/"], ignore=["/1$"])
    assert sorted(site.paths) == ["/", "/?page=2", "/v/0", "/v/2"]


def test_redirects_are_followed_but_not_for_ever(serve, crawl):
    pages = {"/": redirect("/café"), "/caf%C3%A9": links("/v/0", "/a", "/r/1")}
    pages |= {"/a": redirect("/b"), "/b": redirect("/a")}
    site = serve(town(1) | pages, otherwise=lambda handler: redirect(f"/r/{number_in(handler) + 1}"))
    counts = crawl(site)
    assert (counts["reviews"], counts["skipped"]) == (2, {"too many redirects": 2})


def test_a_sources_hosts_are_crawled_side_by_side(serve, crawl):
    both = threading.Barrier(2, timeout=20)

    def meet(handler):
        both.wait()
        return jsonld(venue(f"Port {handler.server.server_port}"))

    first, second = serve({"/": meet}), serve({"/": meet})
    assert crawl(first, urls=[first.url, second.url])["venues"] == 2


def test_a_last_page_that_repeats_ends_the_walk(serve, crawl):
    def page(handler):
        n = number_in(handler)
        return jsonld(venue("A", review(f"Visit {min(n, 30)}", f"D{min(n, 30)}"))) + links(f"/?page={n + 1}")

    site = serve({"/robots.txt": ""}, otherwise=page)
    counts = crawl(site)
    assert (counts["venues"], counts["reviews"], counts["pages"]) == (1, 30, 31)


@pytest.mark.parametrize("form", ["/calendar/{}", "/events?month={}", "/?page={}", "/v/0/day-{}/"])
def test_an_endless_calendar_ends_the_walk(serve, crawl, form):
    def page(handler):
        n = number_in(handler)
        return jsonld(venue("Footer", address="1 Quay")) + links("/v/0", *map(form.format, (n + 1, n + 12)))

    site = serve(town(1) | {"/robots.txt": "", "/": page}, otherwise=page)
    counts = crawl(site)
    assert counts["pages"] < 4 * PATIENCE
    assert counts["skipped"].keys() & {"leads to nothing new", "repeated page"}
    assert counts["venues"] == 2


@pytest.mark.parametrize("known_before", [0, 75])
def test_a_long_list_without_markup_is_walked_to_its_end(serve, crawl, known_before):
    site = serve(town(80, reviews=0))
    site.pages |= {f"/list/{n}": links(f"/v/{n}", f"/list/{min(n + 1, 79)}") for n in range(80)}
    site.pages["/"] = links("/list/0", *(f"/v/{n}" for n in range(known_before)))
    assert crawl(site)["venues"] == 80


def test_sitemap_dates_spare_requests(serve, crawl):
    site = serve(town(3))
    dates = dict.fromkeys(["/v/0", "/v/1"], "2025-01-01")
    site.pages["/index"] = f"<sitemapindex><sitemap><loc> {site.url}/a.xml.gz </loc></sitemap></sitemapindex>"
    site.pages["/a.xml.gz"] = lambda _: gzip.compress(sitemap(site, dates).encode())
    site.pages["/v/0"] += links("/v/2", "/v/0?page=2")
    site.pages["/v/0?page=2"] = jsonld(venue("Venue 0", review()))
    settings = {"urls": [], "sitemap": f"{site.url}/index"}
    assert crawl(site, **settings)["reviews"] == 5
    dates["/v/1"] = "2025-02-01"
    site.pages["/v/1"] = jsonld(venue("Venue 1", review()))
    assert crawl(site, **settings)["reviews"] == 1
    assert sorted(site.paths) == ["/a.xml.gz", "/index", "/v/0?page=2", "/v/1"]


def test_the_sitemap_in_robots_is_found(serve, crawl):
    site = serve(town(1) | {"/": "Scripts draw this page."})
    site.pages |= {"/robots.txt": f"Sitemap: {site.url}/map", "/map": sitemap(site, {"/v/0": ""})}
    assert crawl(site)["venues"] == 1


def test_a_bad_page_costs_only_itself(serve, crawl):
    bad = {
        "/deep": "<div>" * 5000,
        "/huge": Reply(gzip.compress(b" " * 11 * 2**20), headers={"Content-Encoding": "gzip"}),
        "/bomb.xml.gz": gzip.compress(b" " * 51 * 2**20, 1),
        "/cut.xml.gz": gzip.compress(b"<urlset>")[:-9],
        "/photo": Reply(b"...", headers={"Content-Type": "image/png"}),
    }
    site = serve(town(1) | bad | {"/": links(*bad, "/v/0")})
    counts = crawl(site)
    assert counts["reviews"] == 2
    assert counts["skipped"] == {
        "nested too deeply": 1,
        "too large": 2,
        "unreadable sitemap": 1,
        "not a page": 1,
    }
