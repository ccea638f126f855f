import dataclasses
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import sqlalchemy as sa

from cep.bridge import RejectedEventError
from tests.cep.scenes import ids, moment, prose, review, rush, seconds, usual
from tests.facts import load, snapshot
from venuedata.errors import UserError
from venuerank.steps.detect import detect
from venuerank.store import schema
from venuerank.store.alerts import list_alerts
from venuerank.store.catalog import all_tables
from venuerank.store.crawls import crawls
from venuerank.store.findings import forget_in_signals, list_flags, list_signals, set_verdict
from venuerank.store.replays import read_outages
from venuerank.workspace import Workspace

FAKES = rush(days=4)
OTHERS = ["burst", "fall", "quiet", "spree", "travel"]


def store(workspace, events):
    rows = (
        event
        | {"review_id": event["event_id"], "time": moment((event["time"] - seconds(0)) / 86400).isoformat()}
        for event in events
    )
    load(workspace, reviews=list(rows), venues=[{"venue_id": "cafe", "name": "Café Rose"}])


def configured(workspace, settings=""):
    (workspace.home / "venuerank.toml").write_text(f"{settings}\nrules.off = {OTHERS}")
    workspace.settings = Workspace.open().settings
    return workspace


def run(workspace, day=204, backfill=False):
    return detect(dataclasses.replace(workspace, backfill=backfill), moment(day).date())


def flagged(workspace, day=None):
    return set(snapshot(workspace, day and moment(day).date()).reviews.filter("flagged")["review_id"])


def write(workspace, function, *arguments):
    with workspace.store.writing() as connection:
        return function(connection, *arguments)


@pytest.fixture
def attacked(workspace):
    store(workspace, usual() + FAKES)
    return configured(workspace)


@pytest.fixture
def webhook():
    posts = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f'webhook = "http://127.0.0.1:{server.server_port}/"', posts
        server.shutdown()


def test_an_empty_home_and_bare_rows(workspace):
    assert run(workspace) == {"replayed": 0, "signals": 0, "flagged": 0, "alerts": 0}
    pasted = [{"venue_id": venue, "text": prose(0)} for venue in "abc"]
    load(
        workspace,
        reviews=[*pasted, {"venue_id": "a"}, {"venue_id": "a", "text": "🙂"}],
        checkins=[{"venue_id": "b"}],
    )
    assert run(workspace)["flagged"] == 2
    assert snapshot(workspace, moment(0).date()).signals.select("rule", "time").rows() == [("copies", None)]


def test_backfills_in_any_order_give_each_day_its_own_flags(attacked):
    with ThreadPoolExecutor(2) as threads:
        counts = list(threads.map(lambda day: run(attacked, day, backfill=True), (201, 200, 203, 202)))
    assert [count["flagged"] for count in counts] == [6, 0, 12, 9]
    assert [flagged(attacked, day) for day in (200, 201, 203)] == [set(), ids(FAKES[:6]), ids(FAKES)]
    assert run(attacked, 203)["replayed"] == 0


def test_signals_follow_thresholds_merges_removals_and_verdicts(any_workspace):
    workspace = configured(any_workspace)
    store(workspace, usual() + FAKES[:4] + [fake | {"venue_id": "cafe-too"} for fake in FAKES[4:8]])
    assert run(workspace)["flagged"] == 0
    write(workspace, sa.Connection.execute, schema.aliases.insert().values(alias="cafe-too", venue_id="cafe"))
    assert run(workspace)["flagged"] == 8

    with workspace.store.reading() as connection:
        (signal,), _ = list_signals(connection, venue_id="cafe-too")
        page, total = list_flags(connection, venue_id="cafe", state="pending", limit=3)
    assert signal.sentence.startswith("Café Rose: 6 praising reviews") and signal.flagged == total == 8
    assert [(flag.event_id, flag.venue_name, flag.rules) for flag in page] == [
        (fake["event_id"], "Café Rose", ("campaign",)) for fake in FAKES[7:4:-1]
    ]

    assert write(workspace, set_verdict, [signal.signal_id], "clear") == 8
    write(workspace, set_verdict, [FAKES[0]["event_id"]], "confirm")
    run(workspace)
    assert flagged(workspace) == ids(FAKES[:1])
    assert "trending" in snapshot(workspace).signals["rule"]
    write(workspace, set_verdict, [signal.signal_id], None)

    assert run(configured(workspace, "rules.campaign.accounts = 9"))["flagged"] == 0
    assert run(configured(workspace))["flagged"] == 8
    write(
        workspace,
        sa.Connection.execute,
        schema.reviews.delete().where(schema.reviews.c.venue_id == "cafe-too"),
    )
    assert run(workspace) | {"replayed": 0} == {"replayed": 0, "signals": 0, "flagged": 0, "alerts": 0}
    with pytest.raises(UserError, match='"nothing" is not the id'):
        write(workspace, set_verdict, ["nothing"], "clear")


def test_an_alert_is_sent_once_and_never_by_a_backfill(workspace, webhook):
    setting, posts = webhook
    store(configured(workspace, setting), usual() + FAKES[1:])
    run(workspace, backfill=True)
    assert posts == []
    run(workspace)
    store(workspace, FAKES)  # a late review gives the signal another first event
    run(workspace, 205)
    assert [post["kind"] for post in posts] == ["campaign"]


def test_old_history_alerts_nobody(attacked, webhook):
    counts = run(configured(attacked, webhook[0]), 300)
    assert (counts["flagged"], counts["alerts"], webhook[1]) == (12, 0, [])


def test_an_edited_text_is_read_again(workspace):
    texts = ["We got food poisoning.", "A cockroach ran over the table.", "Lovely, and no cockroaches."]
    events = [review(200 + n, f"u{n}", text=text) for n, text in enumerate(texts)]
    store(configured(workspace), events)
    assert run(workspace)["signals"] == 0
    store(workspace, [events[2] | {"text": "I had food poisoning afterwards."}])
    assert (run(workspace)["alerts"], snapshot(workspace).signals["rule"].to_list()) == (1, ["illness"])


def test_own_rules_come_change_fail_and_go(attacked):
    rule = attacked.folder("rules") / "own.siddhi"
    source = """@rule(discounts='true') define stream Reviews (event_id string, user_id string);
    from Reviews[%s] select event_id, user_id insert into Signals;"""
    rule.write_text(source % "user_id == 'regular7'")
    assert run(attacked)["flagged"] == 12 + 11
    rule.write_text(source % "cast(user_id, 'double') > 1")
    with pytest.raises(RejectedEventError, match="Rule own rejected an event"):
        run(attacked)
    assert len(flagged(attacked)) == 12 + 11
    rule.unlink()
    assert run(attacked)["flagged"] == 12


def test_an_erased_user_leaves_no_trace(any_workspace):
    workspace = configured(any_workspace)
    pasted = [review(199.9, "fake0", "other1", text=prose(0))]
    pasted += [review(201, f"paster{n}", "other2", text=prose(0)) for n in range(2)]
    store(workspace, usual() + FAKES + pasted)
    run(workspace)
    assert write(workspace, forget_in_signals, "fake0") == 2
    write(
        workspace, sa.Connection.execute, schema.reviews.delete().where(schema.reviews.c.user_id == "fake0")
    )
    with workspace.store.reading() as connection:
        stored = [connection.execute(table.select()).all() for table in all_tables().tables.values()]
        assert [alert.kind for alert in list_alerts(connection)] == ["campaign"]
    assert not any("fake0" in str(cell) for rows in stored for row in rows for cell in row)
    assert flagged(workspace) == ids(FAKES[1:])
    assert run(workspace)["flagged"] == 11


def test_an_outage_lasts_until_the_next_good_crawl(any_workspace):
    crawl = {"source": "a", "plan": "", "round_started": 0, "finished": 9, "complete": True}
    crawl |= {"counts": {}, "skipped": {}, "totals": {}}
    rows = [
        crawl | {"started": n, "problem": problem}
        for n, problem in enumerate([None, "403", "403", None, "403"])
    ]
    write(any_workspace, sa.Connection.execute, crawls.insert(), rows)
    assert sorted(write(any_workspace, read_outages).rows()) == [("a", 1, 3), ("a", 4, 2**62)]


def test_the_commands(attacked, venuerank, tmp_path):
    tried = venuerank("rules", "try", "campaign")
    assert "Café Rose" in tried.out and "Signals: 1. Flags: 12." in tried.err
    assert json.loads(venuerank("rules", "try", "campaign", "--json", "--day", "2025-07-01").out) == []
    assert venuerank("flags").err == "No flags.\n"
    assert "nowhere" in venuerank("rules", "try", "nowhere", fails=True).err

    assert "campaign" in venuerank("rules", "check").out
    (tmp_path / "bad.siddhi").write_text("define stream Reviews (event_id string);\nfrom Reviews selec;")
    assert "bad.siddhi, line 2: " in venuerank("rules", "check", tmp_path / "bad.siddhi", fails=True).err

    run(attacked)
    assert venuerank("flags", "clear", FAKES[0]["event_id"]).out.startswith("1 cleared")
    assert [
        flag["event_id"] for flag in json.loads(venuerank("flags", "list", "--state", "clear", "--json").out)
    ] == [FAKES[0]["event_id"]]
    assert venuerank("flags", "list", "--limit", 2).err == "2 of 12 shown.\n"
    assert '"-xh" is not the id' in venuerank("flags", "confirm", "-xh", fails=True).err


def test_a_rule_that_asks_for_the_tone_gets_it_for_texts_screened_without(workspace):
    store(workspace, [review(200, "ann", text="Awful, rude and disgusting.")])
    assert run(configured(workspace))["signals"] == 0
    (workspace.home / "rules").mkdir()
    (workspace.home / "rules/sarcasm.siddhi").write_text("""
        define stream Reviews (event_id string, time long, rating double, polarity double);
        from Reviews[rating == 5.0 and polarity < -0.5] select event_id insert into Signals;
    """)
    assert run(workspace)["signals"] == 1
