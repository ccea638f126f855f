import csv
import io
from dataclasses import replace
from datetime import date

import polars as pl
import pytest
import sqlalchemy as sa
from polars.testing import assert_frame_equal

from recommender.text.analysis import ANALYSIS
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from tests.facts import load
from venuerank.steps.understand import understand, understood
from venuerank.store import schema
from venuerank.store.analyses import analyses, drop_orphaned_analyses, write_analyses
from venuerank.text_models import prune_text_models

TEXTS = [
    *(f"Great fish tacos on visit {n}" for n in range(7)),
    "Not good for kids",
    "服务员很冷漠",
    "😍",
    None,
]


def march(day):
    return date(2020, 3, day)


def reviews(texts, day=1):
    return [
        {"review_id": f"{day}-{number:02}", "venue_id": "v", "text": text, "time": str(march(day))}
        for number, text in enumerate(texts)
    ]


def outcome(workspace, day):
    counts = understand(workspace, march(day))
    return counts["model"], counts["analysed"]


def stored(workspace):
    with workspace.store.reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(analyses))


def test_analyses_come_back_as_the_model_gave_them(any_workspace):
    load(any_workspace, reviews=reviews(TEXTS))
    assert understand(any_workspace, march(1)) == {
        "texts": 10,
        "analysed": 10,
        "model": "fitted",
        "themes": 1,
    }
    day = understood(any_workspace, march(1))
    assert_frame_equal(day.snapshot.reviews.select(*ANALYSIS).head(-1), day.model.analyse(TEXTS[:-1]))
    assert day.snapshot.reviews["score"][-1] is None


def test_writing_analyses_twice_keeps_one_of_each(any_workspace):
    rows = (
        TextModel.untrained(TextOptions())
        .analyse(["Lovely", "Awful"])
        .with_columns(text_hash=pl.Series([-1, 2**62]))
    )
    for part in (rows, rows.head(1), rows.clear()):
        with any_workspace.store.writing() as connection:
            write_analyses(connection, "model", part)
    assert stored(any_workspace) == 2


def test_only_new_and_edited_texts_are_analysed(any_workspace):
    load(any_workspace, reviews=reviews(TEXTS))
    assert [outcome(any_workspace, 1), outcome(any_workspace, 1)] == [("fitted", 10), ("reused", 0)]
    load(any_workspace, reviews=reviews(["Awful"]) + reviews(["Lovely", TEXTS[1]], day=2))
    assert outcome(any_workspace, 2) == ("reused", 2)
    assert understood(any_workspace, march(2)).snapshot.reviews["score"][0] < 0
    with any_workspace.store.writing() as connection:
        connection.execute(schema.reviews.delete().where(schema.reviews.c.text == "Lovely"))
        assert drop_orphaned_analyses(connection) == 2


def test_the_model_is_refitted_for_age_growth_and_settings(workspace):
    load(
        workspace,
        reviews=reviews(TEXTS) + reviews(["Lovely"], 12) + reviews(["Fine"], 13) + reviews(list("abcd"), 20),
    )
    outcomes = [outcome(workspace, day)[0] for day in (1, 11, 12, 18, 19, 20)]
    assert outcomes == ["fitted", "reused", "fitted", "reused", "fitted", "fitted"]
    changed = replace(
        workspace, settings=workspace.settings.model_copy(update={"text": TextOptions(similarity="dice")})
    )
    assert outcome(changed, 20) == ("fitted", 16)


def test_a_day_never_uses_a_later_model(workspace):
    load(workspace, reviews=reviews(TEXTS[5:]) + reviews(TEXTS[:1], day=2))
    understand(workspace, march(2))
    assert outcome(workspace, 1) == ("fitted", 5)
    assert [len(understood(workspace, march(day)).model.themes.labels) for day in (1, 2)] == [0, 1]


def test_later_steps_see_reviews_that_came_after_the_step(workspace):
    assert outcome(workspace, 2) == ("fitted", 0)
    load(workspace, reviews=reviews(["Lovely"]))
    assert understood(workspace, march(2)).snapshot.reviews["score"][0] > 0


def test_pruning_keeps_the_latest_day_and_the_days_last_run(any_workspace):
    load(any_workspace, reviews=[review for day in range(1, 5) for review in reviews([f"day {day}"], day)])
    folders = {day: understood(any_workspace, march(day)).folder for day in (4, 1, 2, 3)}
    prune_text_models(any_workspace)
    assert [day for day, folder in folders.items() if folder.exists()] == [4, 2, 3]
    assert stored(any_workspace) == 4 + 2 + 3
    assert understood(any_workspace, march(1)).snapshot.reviews["score"].to_list() == [0]


@pytest.fixture
def analyze(venuerank, tmp_path):
    def run(*lines, **expectation):
        (tmp_path / "texts.csv").write_text("\n".join(lines) + "\n", "utf-8")
        return venuerank("analyze", tmp_path / "texts.csv", **expectation)

    return run


def test_analyze_works_before_any_run(analyze):
    printed = analyze("query_id,text", '007,"Great food, rude waiter"', "b,", "c,Not good for kids").out
    header, *rows = csv.reader(io.StringIO(printed))
    assert header == ["query_id", "score", "sentiment", "aspects", "contexts"]
    assert (rows[0][0], rows[0][3]) == ("007", "food:positive;staff:negative")
    assert rows[1] == ["b", "0.0", "neutral", "", ""]
    assert (float(rows[2][1]) < 0, *rows[2][2:]) == (True, "negative", "", "not kids")
    assert analyze("query_id,text").out.split() == [",".join(header)]
    assert "needs a column named text" in analyze("query_id,words", "a,b", fails=True).err


def test_analyze_uses_what_the_run_learnt(analyze, workspace, home):
    rated = [
        {"venue_id": "v", "text": f"{word} {n}", "rating": stars}
        for word, stars in (("zorp", 5), ("blix", 1))
        for n in range(20)
    ]
    load(workspace, reviews=rated)
    understand(workspace, march(1))
    assert ",negative," in analyze("query_id,text", "a,blix").out
    (home / "venuerank.toml").write_text('[text]\nsimilarity = "dice"\n')
    assert "next `venuerank run`" in analyze("query_id,text", "a,blix").err
