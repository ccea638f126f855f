from datetime import date

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.facts import snapshot
from venuerank.steps.collect import collect_sources
from venuerank.steps.publish import publish
from venuerank.store.releases import register
from venuerank.workspace import Workspace


def page_of(client, path):
    answer = client.get(path)
    assert answer.status_code == 200
    return LexborHTMLParser(answer.text)


def test_a_signals_reviews_are_cleared_together_and_a_verdict_is_taken_back(town_home, client_of):
    workspace = Workspace.open()
    client = client_of(workspace, "token")
    (campaign,) = client.get("/api/signals?rule=campaign").json()["signals"]
    flagged = snapshot(workspace).reviews["flagged"].sum()

    def decide(verdict):
        form = {"subject": campaign["signal_id"], "verdict": verdict, "back": "/flags"}
        assert client.post("/flags", data=form).headers["location"] == "/flags"
        return snapshot(workspace).reviews["flagged"].sum()

    assert (
        f"Clear all {campaign['flagged']}"
        in client.get(f"/flags?signal={campaign['signal_id']}&verdict=any").text
    )
    assert decide("clear") == flagged - campaign["flagged"] < flagged
    assert decide("undo") == flagged
    refusal = client.post("/flags", data={"subject": "no-such-review", "verdict": "clear"})
    assert (refusal.status_code, "no-such-review" in refusal.text) == (409, True)


def test_a_broken_source_shows_with_its_cause(home, client_of):
    (home / "venuerank.toml").write_text('[[sources]]\nname = "exports"\nfolder = "gone"\n')
    workspace = Workspace.open()
    cause = collect_sources(workspace, workspace.today(), ["exports"])["exports"]
    page = page_of(client_of(workspace), "/operations")
    assert [badge.text() for badge in page.css(".badge")] == [
        "Needs attention",
        "Broken",
        "broken source",
        "Failed",
    ]
    assert cause in page.text()


def test_pages_follow_several_days_and_releases(town_home, venuerank, client_of):
    workspace = Workspace.open()
    publish(workspace, workspace.today())
    venuerank("run", "--day", "2025-06-20")
    client = client_of(workspace)
    assert "Release 2 has since taken its place" in page_of(client, "/releases/1").text()
    backfilled = page_of(client, "/releases/3").css_first(".card a").attributes["href"]
    assert backfilled.endswith("?day=2025-06-20")
    assert "As of 20 Jun 2025" in page_of(client, backfilled).text()
    venue = page_of(client, "/venues/v1")
    assert len(venue.css("[aria-label^='Overall rank'] circle")) == 2
    assert "Since 20 Jun 2025" in venue.text()


def test_quality_is_charted_beside_popularity_for_each_days_newest_release(workspace, client_of):
    with workspace.store.writing() as connection:
        for day, ndcg in ((1, 0.5), (1, 0.3), (2, None), (3, 0.4)):
            summary = {"validation": ndcg and {"ndcg": ndcg, "popularity_ndcg": 0.2}}
            details = {"model": "blend", "started_from": None, "load_id": 0, "summary": summary}
            register(connection, date(2025, 1, day), backfill=False, **details)
    page = page_of(client_of(workspace), "/operations")
    model, popularity = ([mark.text() for mark in page.css(f"g.series-{number} circle")] for number in (1, 2))
    assert model == ["1 Jan 2025: 0.3", "3 Jan 2025: 0.4"]
    assert popularity == ["1 Jan 2025: 0.2", "3 Jan 2025: 0.2"]


@pytest.mark.parametrize("path", ["/operations", "/flags?venue=a&signal=b", "/signals?venue=a&rule=b"])
def test_the_operators_pages_read_either_database(any_workspace, client_of, path):
    assert page_of(client_of(any_workspace), path).css_first("h1").text()
