import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from crawler.fetching.hosts import FAILURES_IN_A_ROW
from crawler.fetching.retries import ATTEMPTS, retry_after
from crawler.limits import Forbidden, HostClosed, Skipped, Unavailable
from crawler.options import CrawlOptions
from tests.sites import Reply, redirect


def get(hosts, url):
    return hosts.get(url, {}, 2**20)


def test_the_user_agent_names_the_product_and_the_operator(serve, hosts):
    site = serve({"/": Reply("hello", headers={"Set-Cookie": "id=1"})})
    client = hosts(site.url, options={"contact": "ops@example.com"})
    assert [get(client, f"{site.url}/").body for _ in range(2)] == [b"hello"] * 2
    for request in site.requests:
        assert request.headers["User-Agent"].startswith("venuerank/")
        assert "ops@example.com" in request.headers["User-Agent"]
        assert "Cookie" not in request.headers
    assert CrawlOptions().delay == 1


@pytest.mark.parametrize(
    "robots",
    [
        "User-agent: *\nDisallow: /*.php$\nDisallow: /a\nAllow: /about",
        "\ufeffUser-agent: *\nDisallow: /a$\nDisallow: /x.php",
        "User-agent: *\nDisallow: /\n\nUser-agent: VenueRank\nDisallow: /a$\nDisallow: /x",
        redirect("/elsewhere.txt"),
    ],
)
def test_robots_rules_are_obeyed(serve, hosts, robots):
    moved = "User-agent: *\nDisallow: /a$\nDisallow: /x"
    site = serve({"/robots.txt": robots, "/elsewhere.txt": moved}, otherwise="page")
    client = hosts(site.url)
    assert get(client, f"{site.url}/about").body == b"page"
    for path in ("/a", "/x.php"):
        with pytest.raises(Skipped, match=r"forbidden by robots\.txt"):
            get(client, site.url + path)
        assert path not in site.paths


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_a_refused_robots_file_allows(serve, hosts, status):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", status), "/": "page"})
    assert get(hosts(site.url), f"{site.url}/").body == b"page"


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_unavailable_robots_file_forbids(serve, hosts, status):
    site = serve({"/robots.txt": Reply(status=status), "/": "page"})
    client = hosts(site.url)
    for _ in range(2):
        with pytest.raises(HostClosed, match=f"robots.txt unavailable .status {status}"):
            get(client, f"{site.url}/")
    assert [request.path for request in site.requests] == ["/robots.txt"] * ATTEMPTS


def test_crawl_delay_lengthens_the_delay(serve, hosts):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.1"}, otherwise="page")
    client, started = hosts(site.url), time.time()
    for n in range(3):
        get(client, f"{site.url}/{n}")
    assert site.requests[-1].time - started >= 0.3


def test_two_sources_on_one_host_share_its_rate(serve, hosts):
    site, started = serve({}, otherwise="page"), time.time()

    def crawl(client):
        for n in range(3):
            get(client, f"{site.url}/{n}")

    threads = [threading.Thread(target=crawl, args=(hosts(site.url, delay=0.06),)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(site.requests) == 8
    assert site.requests[-1].time - started >= 7 * 0.06


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_waited_for(serve, hosts, status):
    site = serve({"/": [Reply(status=status, headers={"Retry-After": "0.3"}), "page"]})
    assert get(hosts(site.url), f"{site.url}/").body == b"page"
    assert [b.time - a.time >= 0.3 for a, b in pairwise(site.requests[1:])] == [True]


@pytest.mark.parametrize(
    "wait", ["7200", formatdate(time.time() + 7200, usegmt=True)], ids=["seconds", "date"]
)
def test_a_long_pause_holds_for_the_whole_host_and_for_later_crawls(serve, hosts, wait):
    site = serve({"/a": Reply(status=429, headers={"Retry-After": wait})}, otherwise="page")
    first = hosts(site.url)
    for client, path in [(first, "/a"), (first, "/b"), (hosts(site.url), "/b")]:
        with pytest.raises(HostClosed, match="asked to wait"):
            get(client, site.url + path)
    assert site.paths == ["/a"]


def test_a_retry_date_is_read_by_the_hosts_clock():
    headers = {"Date": "Wed, 21 Oct 2015 07:28:00 GMT", "Retry-After": "Wed, 21 Oct 2015 07:30:00 GMT"}
    assert retry_after(headers) == 120
    assert [retry_after({"Retry-After": value}) for value in ("", "soon", "-5", "nan")] == [0] * 4


def test_retries_are_bounded(serve, hosts):
    site = serve({"/down": Reply(status=500), "/dropped": [lambda _: None, "page"]})
    client = hosts(site.url)
    with pytest.raises(Unavailable, match="status 500"):
        get(client, f"{site.url}/down")
    assert site.paths == ["/down"] * ATTEMPTS
    assert get(client, f"{site.url}/dropped").body == b"page"


def test_a_block_is_neither_retried_nor_worn_down(serve, hosts):
    site = serve({}, otherwise=Reply(status=403))
    client = hosts(site.url)
    for n in range(FAILURES_IN_A_ROW + 5):
        with pytest.raises(Forbidden if n < FAILURES_IN_A_ROW else HostClosed):
            get(client, f"{site.url}/{n}")
    assert site.paths == [f"/{n}" for n in range(FAILURES_IN_A_ROW)]
