import io

import sqlalchemy as sa

from crawler.files.options import Folder
from tests.facts import load
from venuerank.steps.importing import import_folder
from venuerank.steps.match import match
from venuerank.store import schema
from venuerank.store.deleting import delete_events
from venuerank.store.signals import flags, verdicts


def aliases(exported):
    return {venue_id: merged for venue_id, merged in exported("venues", "venue_id", "aliases") if merged}


def test_an_import_merges_into_the_first_stored_id(any_workspace, venuerank, two_guides, exported):
    two_guides()
    assert aliases(exported) == {"z:1": "a:1"}
    assert exported("reviews", "venue_id").count("z:1") == 2
    assert venuerank("merge").out.splitlines()[1].split() == ["z:1", "Joe's", "a:1", "Joes"]


def test_the_step_matches_what_was_crawled(any_workspace, exported):
    for source in "ba":
        load(
            any_workspace,
            "crawl",
            source,
            venues=[{"venue_id": f"{source}:1", "name": "Joe's", "phone": "5550101"}],
        )
    assert match(any_workspace, any_workspace.today()) == {"aliases": 1, "merged": 1, "parted": 0}
    assert match(any_workspace, any_workspace.today()) == {"aliases": 1, "merged": 0, "parted": 0}
    assert aliases(exported) == {"b:1": "a:1"}


def test_decisions_outlive_imports_and_runs(any_workspace, venuerank, two_guides, exported):
    two_guides()
    venuerank("merge", "--undo", "a:1")
    venuerank("merge", "a:9", "z:2")
    two_guides()
    match(any_workspace, any_workspace.today())
    assert aliases(exported) == {"z:2": "a:9"}
    venuerank("merge", "a:1", "z:1", "a:9")
    assert aliases(exported) == {"z:1": "a:1;a:9;z:2"}
    venuerank("merge", "--undo", "a:1")
    assert aliases(exported) == {"z:1": "a:9;z:2"}
    venuerank("merge", "--undo", "z:1")
    assert aliases(exported) == {}
    assert "not merged" in venuerank("merge", "--undo", "z:1", fails=True).err
    assert 'no venue "nope"' in venuerank("merge", "z:1", "nope", fails=True).err


def test_remove_previews_and_asks(venuerank, two_guides, exported, monkeypatch):
    two_guides()
    for answer in ("", "n\n", "y\n"):
        assert "z:1" in exported("venues", "venue_id")
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        outcome = venuerank("remove", "venue", "a:1", fails=answer != "y\n")
        assert "This removes 2 venues, 2 reviews, 6 check-ins." in outcome.out
    assert "z:1" not in exported("venues", "venue_id")
    assert 'no load "x"' in venuerank("remove", "load", "x", fails=True).err


def test_a_removed_review_or_venue_stays_out(any_workspace, venuerank, two_guides, exported):
    two_guides()
    venuerank("remove", "venue", "z:1", "--yes")
    venuerank("remove", "review", dict(exported("reviews", "venue_id", "review_id"))["a:9"], "--yes")
    two_guides()
    assert exported("venues", "venue_id") == ["z:2", "z:9"]
    assert (exported("reviews", "venue_id"), exported("checkins", "venue_id")) == (["z:9"], [])


def test_a_removed_source_hands_its_venues_to_their_aliases_and_may_return(
    any_workspace, venuerank, two_guides, exported
):
    two_guides()
    venuerank("remove", "source", "z", "--yes")
    assert exported("venues", "venue_id", "name", "aliases") == [("a:1", "Joes", ""), ("a:9", "", "")]
    two_guides()
    assert aliases(exported) == {"a:1": "z:1"}


def test_a_removed_load_leaves_later_loads_events(any_workspace, venuerank, save, exported):
    venuerank("import", save("venues.csv", "id,name,closed\n1,Joe's,yes\n2,Al's,no\n,,no\n"))
    venuerank("import", save("visits.csv", "user,venue_id\nu,1\n"))
    venuerank("remove", "load", "1", "--yes")
    assert exported("venues", "venue_id", "name", "closed") == [("1", "", "")]
    assert exported("checkins", "venue_id") == ["1"]
    assert not list(any_workspace.folder("rejects").iterdir())
    assert ["removed" in line.split() for line in venuerank("remove", "load").out.splitlines()[1:]] == [
        False,
        True,
    ]


def test_a_removed_folder_source_is_read_afresh(workspace, venuerank, save):
    source = Folder(name="app", folder=str(save("visits.csv", "user,venue_id\nu,1\n").parent))
    import_folder(workspace, source)
    venuerank("remove", "source", "app", "--yes")
    assert import_folder(workspace, source)["checkins"] == 1


def test_deleted_events_leave_no_flags_verdicts_or_stubs(any_workspace):
    reviews = [{"review_id": user, "user_id": user, "venue_id": f"{user}'s"} for user in ("ann", "bob")]
    load(any_workspace, reviews=reviews)
    with any_workspace.store.writing() as connection:
        for user in ("ann", "bob"):
            connection.execute(flags.insert().values(signal_id="s", event_id=user, time=0))
            connection.execute(verdicts.insert().values(event_id=user, verdict="confirm", time=0))
        assert delete_events(connection, schema.reviews, schema.reviews.c.user_id == "ann") == 1
        columns = (flags.c.event_id, verdicts.c.event_id, schema.venues.c.venue_id)
        assert [connection.scalars(sa.select(column)).all() for column in columns] == [
            ["bob"],
            ["bob"],
            ["bob's"],
        ]


def test_a_removed_venue_leaves_the_published_lists_at_once(town_home, venuerank, exported):
    best = exported("rankings", "venue_id")[0]
    venuerank("remove", "venue", best, "--yes")
    assert best not in exported("rankings", "venue_id")
    assert f",{best}," not in (town_home / "rankings.csv").read_text("utf-8")
