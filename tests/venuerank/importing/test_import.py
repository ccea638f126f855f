import csv
import json
import os

import pytest

from crawler.files.options import Folder
from crawler.files.sheets import SAMPLE_ROWS
from tests.facts import snapshot
from venuedata.errors import UserError
from venuerank.rejects import erase_user
from venuerank.steps.importing import import_folder
from venuerank.store.removals import keep_out

VENUES = "venue_id,name,lat,lon\n007,Bond's,40.73,-74\n2,Blue Door,40.74,-74\n"
VISITS = "user_id,venue_id,time\nu,007,2020-07-01 19:00\nu,007,2020-07-01 19:00\n"
BAD = "user_id,venue_id,time,text\nann,,,=x\nbob,v,2999-01-01,so\nann,v,,a,b\nanna,v,,a,b\ncy,v,never,k\n"


def test_venues_go_first_repeats_are_kept_and_a_second_import_adds_nothing(
    any_workspace, venuerank, save, exported
):
    files = [save("visits.csv", VISITS), save("venues.csv", VENUES)]
    assert "Load 1 added 2 venues, 0 reviews, 2 check-ins." in venuerank("import", *files).out
    assert "Load 2 added 0 venues, 0 reviews, 0 check-ins." in venuerank("import", *files).out
    assert exported("checkins", "venue_id", "time") == [("007", "2020-07-01T19:00:00-04:00")] * 2


def test_a_late_failure_leaves_nothing(any_workspace, venuerank, save):
    ratings = "user_id,venue_id,rating\n" + "u,2,4\nu,,4\n" * SAMPLE_ROWS + "u,2,9\n" * SAMPLE_ROWS
    outcome = venuerank("import", save("venues.csv", VENUES), save("reviews.csv", ratings), fails=True)
    assert "--scale" in outcome.err
    assert snapshot(any_workspace).venues.is_empty()
    assert not list(any_workspace.folder("rejects").iterdir())


def test_a_dry_run_shows_the_reading_and_stores_nothing(any_workspace, venuerank, save):
    path = save("a.csv", "Restaurant;Stars;Date;Mood\nJoe's;8;14.03.2021;fine\n;2;;\n")
    outcome = venuerank("import", path, "--scale", "0,10", "--dry-run", "--kind", "reviews")
    lines = [line.split() for line in outcome.out.splitlines()]
    assert ["rating", "Stars", "8", "4.2"] in lines
    assert ["time", "Date", "14.03.2021", "2021-03-14"] in lines
    assert "Not read: Mood" in outcome.out
    assert "Would add 1 venue, 1 review, 0 check-ins; 1 row rejected." in outcome.out
    assert snapshot(any_workspace).venues.is_empty()
    assert not list(any_workspace.folder("rejects").iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        (["--map", "name=Nom"], 'no file has a column named "Nom"'),
        (["--map", "name"], "must look like"),
        (["--scale", "ten"], "--scale: give two numbers"),
        (["--scale", "3,3"], "must differ"),
        (["--encoding", "klingon"], "not an encoding"),
        (["--source", "a;b"], "--source: use letters"),
    ],
)
def test_a_mistake_gets_one_line(venuerank, save, arguments, message):
    (line,) = venuerank("import", save("venues.csv", VENUES), *arguments, fails=True).err.splitlines()
    assert message in line


def rejected(workspace, load_id):
    with (workspace.folder("rejects") / f"load-{load_id}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_bad_rows_are_counted_explained_and_kept(workspace, venuerank, save):
    outcome = venuerank("import", save("bad.csv", BAD))
    assert "1 review, 0 check-ins; 1 cell left blank; 4 rows rejected." in outcome.out
    assert '"never" in row 6' in outcome.err
    assert "row 3: dated in the future" in outcome.err
    assert [(row["row"], row["reason"], row["content"]) for row in rejected(workspace, 1)[::2]] == [
        ("2", "no venue", '{"user_id":"ann","venue_id":null,"time":null,"text":"=x"}'),
        ("4", "more cells than the header has", "ann,v,,a,b"),
    ]


def test_one_bad_review_under_a_venue_leaves_the_others(workspace, venuerank, save, exported):
    reviews = [{"id": id_, "author": who, "text": who} for id_, who in ["1a", "1b", "2c"]]
    reviews.append({"id": "3", "author": "d", "date": "2999"})
    venuerank("import", save("a.json", json.dumps([{"id": "v", "name": "Joe's", "reviews": reviews}])))
    assert exported("reviews", "user_id") == ["a", "c"]
    assert [row["user_id"] for row in rejected(workspace, 1)] == ["b", "d"]


def test_events_that_miss_the_listed_venues_are_pointed_out(venuerank, save):
    outcome = venuerank("import", save("venues.csv", VENUES), save("visits.csv", "user,venue_id\nu,7\nu,2"))
    assert '1 venues, such as "7", are named by events' in outcome.err


def test_a_file_without_one_good_row_is_an_error(venuerank, save):
    path = save("a.csv", "user_id,venue_id\n" + "u,\n" * 10)
    assert "None of the 10 rows" in venuerank("import", path, fails=True).err


def test_an_erased_user_leaves_the_rejects_and_does_not_return(workspace, venuerank, save):
    venuerank("import", save("bad.csv", BAD), "--source", "app")
    assert (erase_user(workspace, "app:ann"), erase_user(workspace, "app:ann")) == (2, 0)
    with workspace.store.writing() as connection:
        keep_out(connection, "user", ["app:ann"])
    venuerank("import", save("bad.csv", BAD), "--source", "app")
    assert [row["row"] for row in rejected(workspace, 1) + rejected(workspace, 2)] == ["3", "5"] * 2


@pytest.mark.parametrize(
    ("stored", "other"),
    [
        (VENUES, "id,name\n007,Sushi Ko\n2,Taco Stand\n"),
        (VENUES, "id,name,lat,lon\n007,Bond's,40.73,-74\n2,Taco Stand,51,0\n"),
        (VENUES, "id,lat,lon\n007,51,0\n"),
        ("review_id,user_id,venue_id,text\n1,ann,v,Good\n", "review_id,user_id,venue_id,text\n1,bob,v,Bad\n"),
    ],
)
def test_unrelated_rows_that_share_ids_are_refused(any_workspace, venuerank, save, stored, other):
    venuerank("import", save("stored.csv", stored))
    assert "--source" in venuerank("import", save("other.csv", other), fails=True).err
    assert "updated" in venuerank("import", save("other.csv", other), "--overwrite").out
    assert "updated" not in venuerank("import", save("stored.csv", stored), "--source", "b").out


@pytest.mark.parametrize(
    "edit", ["id,name,lat,lon\n2,Red Gate,40.74,-74\n", "id,name\n007,Bond's\n2,Red Gate\n"]
)
def test_a_venue_may_be_renamed(venuerank, save, exported, edit):
    venuerank("import", save("venues.csv", VENUES))
    venuerank("import", save("edit.csv", edit))
    assert exported("venues", "name") == ["Bond's", "Red Gate"]


def test_an_id_given_to_two_things_in_one_file_loses_neither_in_silence(venuerank, save, exported):
    save("venues.csv", "id,name\n1,Joe's\n1,Joes\n1,Taco Stand\n")
    folder = save(
        "reviews.csv", "review_id,user,venue_id,text\nr,ann,1,Good\nr,ann,1,Fine\nr,bob,1,Bad\n"
    ).parent
    assert "2 rows rejected" in venuerank("import", folder).out
    assert (exported("venues", "name"), exported("reviews", "text")) == (["Joes"], ["Fine"])


def test_a_name_finds_its_stored_venue(any_workspace, venuerank, save, exported):
    save("venues.csv", "id,name,city\n1,Joe's,Rome\n2,Barn,Rome\n3,Barn,Oslo\nv4,Hut,\n")
    reviews = save(
        "reviews.csv", "restaurant,city,text\nJOES,,a\nBarn,Oslo,b\nBarn,,c\nNew Place,,d\nv4,,e\n"
    )
    assert "several venues have this name" in venuerank("import", reviews.parent).err
    assert (
        "added 0 venues, 0 reviews, 0 check-ins; 1 row rejected." in venuerank("import", reviews.parent).out
    )
    assert dict(exported("reviews", "text", "venue_id")) == {"a": "1", "b": "3", "d": "new-place", "e": "v4"}


def test_a_folder_source_reads_only_what_changed(any_workspace, save):
    save("venues.csv", VENUES)
    visits = save("visits.csv", VISITS)
    source = Folder(name="app", folder=os.path.relpath(visits.parent, any_workspace.home))
    assert import_folder(any_workspace, source).items() >= {"files": 2, "venues": 2, "checkins": 2}.items()
    assert import_folder(any_workspace, source) == {"files": 0, "unchanged_files": 2, "skipped": 0}
    save("visits.csv", VISITS + "u,2,\n")
    assert import_folder(any_workspace, source).items() >= {"files": 1, "rows": 3, "checkins": 1}.items()
    assert import_folder(any_workspace, source.model_copy(update={"prefix": True}))["files"] == 2
    venues = snapshot(any_workspace).venues
    assert (venues["venue_id"].to_list(), set(venues["source"])) == (
        ["007", "2", "app:007", "app:2"],
        {"app"},
    )


def test_a_folder_that_failed_is_read_again(workspace, save):
    source = Folder(name="app", folder=str(save("a.csv", "user,venue_id,date\nu,v,01/02/2020").parent))
    for _ in range(2):
        with pytest.raises(UserError, match="--dates"):
            import_folder(workspace, source)
    with pytest.raises(UserError, match="does not exist"):
        import_folder(workspace, Folder(name="app", folder="nowhere"))
