import json
from pathlib import Path

import pytest

from cep.options import RuleOptions
from cep.replay import VERDICTS, replay
from cep.rulebook import RuleError, read_rule, rule_files
from cep.streams import FIELDS
from tests.cep.scenes import checkin, prose, review, seconds, streams
from venuedata.errors import UserError
from venuedata.tables import frame

RULE = """-- Two one-star reviews; no @sink here.
@rule(subject='venue_id', days='1')
define stream Reviews (event_id string, time long, venue_id string, rating double);
from Reviews[rating == 1]#window.externalTime(time, 1 day)
select event_id, venue_id, count() as reviews, 1 day as span
group by venue_id having reviews >= 2
insert into Signals;
"""


@pytest.fixture
def read(tmp_path):
    def read(source):
        (tmp_path / "own.siddhi").write_text(source)
        return read_rule(tmp_path / "own.siddhi", RuleOptions())

    return read


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("select", "selec", "line 5: Syntax error"),
        ("having reviews", "having revews", "line 6: .*revews"),
        ("externalTime", "eternalTime", "line 4: .*eternalTime"),
        ("rating double", "rating int", "line 3: rating of Reviews is double"),
        ("rating double", "rating double, stars int", "line 3: stars of Reviews is not among its fields"),
        ("Reviews", "Ratings", "line 3: a rule defines one of the streams Reviews, "),
        ("select event_id,", "select", "line 7: .*select the event_id"),
        ("Signals", "Alerts", "line 7: a rule must insert into Signals"),
        ("1 day as span", "'day' as span", "line 7: Signals cannot have span as string"),
        (">= 2", ">= ${campaign.acounts}", r"line 6: \${campaign.acounts} is not a setting"),
        ("days='1'", "days='400'", "line 2: in @rule, days must be a whole number up to 90"),
        ("days=", "dais=", "line 2: in @rule, dais is not one of"),
        ("subject='venue_id'", "subject='user_id'", "line 2: in @rule, subject must be a field"),
        ("define", "@sink(type='log') define", "line 3: @sink is not for rules"),
    ],
)
def test_a_fault_names_its_file_and_line(read, right, wrong, said):
    with pytest.raises(RuleError, match=f"own.siddhi, {said}"):
        read(RULE.replace(right, wrong))


def test_own_files_replace_built_in_ones_and_any_can_be_off(tmp_path):
    (tmp_path / "quiet.siddhi").touch()
    files = {file.stem: file for file in rule_files(tmp_path, ["travel"])}
    assert (files["quiet"].parent, "travel" in files, "campaign" in files) == (tmp_path, False, True)
    with pytest.raises(UserError, match='"travle", which is not a rule'):
        rule_files(tmp_path, ["travle"])


@pytest.mark.parametrize("stream", FIELDS)
def test_every_offered_field_can_be_read(read, stream):
    events = [review(n, f"u{n}", text=prose(0)) for n in range(6)] + [checkin(30, "u1", "deli")]
    fields = ", ".join(f"{name} {kind}" for name, kind in FIELDS[stream].items())
    rule = read(f"@app:name('mine') define stream {stream} ({fields}); from {stream} insert into Signals;")
    (revision,) = replay([rule], streams(events), frame(VERDICTS), {})
    assert (
        revision.signals.height
        == {"Reviews": 6, "Checkins": 1, "Events": 7, "Copies": 5, "Silences": 1}[stream]
    )
    assert all(json.loads(evidence)["events"] for evidence in revision.signals["evidence"])


@pytest.mark.parametrize("selected", ["event_id", "event_id, venue_id, 1 day as span"])
def test_a_rule_without_a_subject_still_tells_venues_apart(read, selected):
    rule = read(
        "define stream Reviews (event_id string, venue_id string);"
        f"from Reviews select {selected} insert into Signals;"
    )
    events = [review(0.1, "a"), review(0.2, "b", "deli"), review(0.3, "c")]
    (revision,) = replay([rule], streams(events), frame(VERDICTS), {})
    assert revision.signals["venue_id"].to_list() == ["cafe", "deli"]


def test_a_timer_runs_on_the_events_time(read):
    rule = read(
        """define stream Reviews (event_id string, venue_id string, rating double);
        from every bad=Reviews[rating == 1] -> not Reviews[venue_id == bad.venue_id] for 5 days
        select bad.event_id, bad.venue_id insert into Signals;"""
    )
    events = [
        review(0, "a", rating=1),
        review(1, "b", "deli", 1),
        review(2, "c", "deli"),
        review(9, "d", "bar"),
    ]
    (revision,) = replay([rule], streams(events), frame(VERDICTS), {})
    assert revision.signals.select("venue_id", "time").rows() == [("cafe", seconds(5))]


def test_the_manuals_example_fires_and_its_fields_are_all_listed(read):
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
    rule = read(manual.partition("```sql")[2].partition("```")[0])
    events = [review(0.1, "a", rating=1), review(0.2, "b"), review(0.3, "c", rating=2)]
    (revision,) = replay([rule], streams(events), frame(VERDICTS), {})
    assert revision.signals["summary"].to_list() == ["2 complaints within a day"]
    assert [name for fields in FIELDS.values() for name in fields if f"`{name}`" not in manual] == []
