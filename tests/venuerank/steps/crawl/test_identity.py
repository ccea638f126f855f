import pytest
import sqlalchemy as sa

from crawler.pages import Leads
from tests.facts import snapshot
from tests.sites import jsonld, links, review, venue
from venuerank.steps.crawl import crawled_user_id
from venuerank.store import crawls, schema
from venuerank.store.removals import keep_out
from venuerank.store.sightings import forget_reviewer, sightings

LONG = "The dumplings were worth the long queue."
ANN = {"name": "Ann Lee", "url": "/user/ann-lee"}


def by_id(name):
    return {"@id": name}


@pytest.mark.parametrize(
    ("first", "then", "stored"),
    [
        ([review("a")], [review("b")], "b"),
        ([review("a", url="/r/1")], [review("b", "Ann L.", "2025-04-01", url="/r/1")], "b"),
        ([review("a", **by_id("#r7"))], [review("b", date="2025-04-01", **by_id("#r7"))], "b"),
        (
            [review("a", **by_id("#r1"))],
            [review("b", "Bo", **by_id("#r1")), review("a", **by_id("#r2"))],
            "ab",
        ),
        ([review("a", url="/r/1")], [review("a", url="/r/2")], "aa"),
        ([review("a", url="/r/1"), review("b", "Bo", url="/r/1")], [], "ab"),
        ([review("a", date="2 days ago")], [review("a", date="3 weeks ago")], "a"),
        ([review("a", date="2 days ago")], [review("a")], "a"),
        ([review("a")], [review("a", date="2025-04-01")], "aa"),
        ([review("a")], [review("b"), review("a")], "ab"),
        ([review("a"), review("b")], [review("b"), review("a")], "ab"),
        ([review("a"), review("a")], [], "a"),
        ([review("a", None)], [review("b", None)], "ab"),
        ([review("a", "Guest")], [review("b", "Guest")], "ab"),
        ([review("a", ANN)], [review("a")], "a"),
        ([review("a", ANN)], [review("a", {**ANN, "url": "/user/2"})], "aa"),
        ([review(LONG), review(LONG, "Bo")], [], [LONG, LONG]),
        ([review(LONG)], [review("The dumplings were…")], [LONG]),
        ([review(None), review("a")], [], "a"),
    ],
)
def test_which_reviews_are_one(serve, crawl, workspace, first, then, stored):
    site = serve({})
    for reviews in (first, then):
        site.pages["/"] = jsonld(venue("A", *reviews))
        crawl(site, accept=True)
    assert sorted(snapshot(workspace).reviews["text"]) == list(stored)


def test_one_venue_through_lists_pages_and_permalinks(serve, crawl, workspace):
    full = {"address": {"streetAddress": "1 Quay"}, "url": "http://blue-door.example/"}
    pinned = review("Pinned", "Bo")
    pages = {
        "/": jsonld(venue(url="/v/1"), venue(url="/v/2")) + links("/v/1", "/v/2"),
        "/v/1": jsonld(venue("Blue Door", pinned, review("a"), **full)) + links("?page=2", "?page=3", "/r/9"),
        "/v/1?page=2": jsonld(venue("Blue Door", pinned, review("b", "Cy"))),
        "/v/1?page=3": jsonld(review("c", "Di")),
        "/r/9": jsonld(review("a", itemReviewed=venue(**full))),
        "/v/2": jsonld(venue("Blue Door", review("d"), address="9 Hill", url=full["url"])),
    }
    site = serve(pages)
    crawl(site)
    site.pages["/v/2"] = jsonld(venue("Red Door", review("d"), address="9 Hill"))
    crawl(site)
    stored = snapshot(workspace)
    texts = stored.reviews.join(stored.venues, on="venue_id").group_by("name").agg("text")
    assert {name: sorted(some) for name, some in texts.rows()} == {
        "Blue Door": ["Pinned", "a", "b", "c"],
        "Red Door": ["d"],
    }
    assert stored.venues.height == 2 and stored.venues["venue_id"].str.starts_with("eats:").all()


def test_no_name_is_stored(serve, crawl, workspace):
    page = jsonld(venue("A", review("a", ANN), review("b", "Bo Quist")))
    page += (
        '<a href="/user/ann-lee">profile</a><a href="/u/bo-quist"><img></a><a href="/u/bo-quist">Bo Quist</a>'
    )
    site = serve({"/": page})
    crawl(site)
    assert site.paths == ["/"]
    with workspace.store.reading() as connection:
        everything = [connection.execute(table.select()).all() for table in schema.metadata.tables.values()]
        leads = [Leads.unpacked(state.leads) for state in crawls.read_pages(connection, "eats").values()]
        ann, bo = (
            crawled_user_id(connection, "eats", who) for who in (f"{site.url}/user/ann-lee/", " bo QUIST")
        )
    written = f"{[list(map(tuple, rows)) for rows in everything]}{leads}".lower()
    assert not any(name in written for name in ("ann lee", "ann-lee", "quist"))
    assert snapshot(workspace).reviews.sort("text").select("user_id", "name_only").rows() == [
        (ann, False),
        (bo, True),
    ]


def test_what_was_removed_or_erased_stays_out(serve, crawl, any_workspace):
    site = serve({"/": jsonld(venue("A", review("a", date="yesterday"), review("b", "Bo")))})
    crawl(site, into=any_workspace)
    removed, erased = snapshot(any_workspace).reviews.sort("text").to_dicts()
    with any_workspace.store.writing() as connection:
        keep_out(connection, "review", [removed["review_id"]])
        keep_out(connection, "user", [erased["user_id"]])
        forget_reviewer(connection, erased["user_id"])
        connection.execute(schema.reviews.delete())
        crawls.forget_pages(connection, "eats")
    site.pages["/"] = jsonld(venue("A", review("a"), review("b", "Bo")))
    assert crawl(site, into=any_workspace)["skipped"] == {"removed before": 2}
    with any_workspace.store.reading() as connection:
        assert connection.scalars(sa.select(sightings.c.user_id)).all() == [removed["user_id"]]
