"""What the word lists alone make of a text."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pydantic import ValidationError

from recommender.text.analysis import in_words
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.screening import screen
from recommender.text.wordlists import read_lists

MODEL = TextModel.untrained(TextOptions())


def read(text, model=MODEL):
    return in_words(model.analyse([text])).row(0, named=True)


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("Lovely evening", "positive"),
        ("not good", "negative"),
        ("not bad at all", "positive"),
        ("I have never been disappointed", "positive"),
        ("Can't wait to come back", "positive"),
        ("We won`t be back", "negative"),
        ("The room is nice but the food is bland", "negative"),
        ("Although it is pricey, it is delicious", "positive"),
        ("too sweet", "negative"),
        ("cold beer", "positive"),
        ("the soup came cold", "negative"),
        ("It would be great if they had chairs", "neutral"),
        ("On the corner of 5th and Main", "neutral"),
        ("😍😍", "positive"),
        ("👎🏽", "negative"),
        ("الأكل لذيييذ", "positive"),
        ("الأكل مو لذيذ", "negative"),
        ("ولا أنصح به", "negative"),
        ("很好吃", "positive"),
        ("不好吃", "negative"),
        ("不难吃", "positive"),
        ("环境不错，但是太难吃了", "negative"),
        ("Die Suppe war nicht da und das war es", "neutral"),
        ("정말 맛있어요", "neutral"),
        ("", "neutral"),
        (None, "neutral"),
    ],
)
def test_sentiment(text, sentiment):
    assert read(text)["sentiment"] == sentiment


def test_degree_moves_the_score():
    scores = [read(f"{degree} good")["score"] for degree in ("fairly", "", "very")]
    assert 0 < scores[0] < scores[1] < scores[2]


@pytest.mark.parametrize(
    ("text", "aspects"),
    [
        ("Great food, rude waiter", "food:positive;staff:negative"),
        ("The pasta was great and the service slow", "food:positive;service:negative"),
        ("Delicious but overpriced", "food:positive;price:negative"),
        ("Prices are low, parking is terrible", "location:negative;price:positive"),
        ("The decor is not nice", "ambience:negative"),
        ("I had the soup", "food:neutral"),
        ("I had the soup. Wonderful!", "food:positive"),
        ("Of course we walked", None),
        ("الأكل لذيذ لكن الأسعار غالية", "food:positive;price:negative"),
        ("菜很好吃，但是服务员很冷漠", "food:positive;staff:negative"),
    ],
)
def test_aspects(text, aspects):
    assert read(text)["aspects"] == aspects


@pytest.mark.parametrize(
    ("text", "contexts"),
    [
        ("Good for kids", "kids"),
        ("Not good for kids", "not kids"),
        ("Too loud for a date", "not date"),
        ("No vegan options. Lovely brunch", "brunch;not vegan"),
        ("The ramen was awful", "not ramen"),
        ("Don't miss the ramen", "ramen"),
        ("It is not too loud", "quiet"),
        ("I wish they had a patio", None),
        ("The best I have had to date", None),
        ("مكان هادئ ومناسب للأطفال", "kids;quiet"),
        ("不适合带孩子", "not kids"),
        ("Un très bon brunch, mais pas de pizzas", "brunch;not pizza"),
    ],
)
def test_contexts(text, contexts):
    assert read(text)["contexts"] == contexts


def test_users_add_contexts_and_seeds():
    model = TextModel.untrained(TextOptions(contexts={"games": ["board game", "桌游"], "quiet": ["hushed"]}))
    assert read("Hushed, with board games", model)["contexts"] == "quiet;games"
    assert read("可以玩桌游", model)["contexts"] == "games"


@pytest.mark.parametrize(("threshold", "contexts"), [(0.6, "games;chess club"), (0.7, "games")])
def test_a_context_brings_those_that_it_overlaps(threshold, contexts):
    own = {
        "games": ["darts", "chess", "checkers", "billiards"],
        "chess club": ["chess", "checkers", "gambit"],
    }
    model = TextModel.untrained(TextOptions(contexts=own, context_overlap=threshold))
    assert read("We played darts", model)["contexts"] == contexts
    assert read("A gambit", model)["contexts"] == "chess club"


@pytest.mark.parametrize("contexts", [{"a;b": ["x"]}, {"games": []}, {"games": [" "]}])
def test_unusable_contexts_are_refused(contexts):
    with pytest.raises(ValidationError):
        TextOptions(contexts=contexts)


@pytest.mark.parametrize(
    ("text", "hazard"),
    [
        ("We both got sick after the oysters", True),
        ("A cockroach ran over the table", True),
        ("Never again, food poisoning", True),
        ("No roaches here", False),
        ("I never got sick", False),
        ("I am sick of waiting", False),
        ("وجدنا صرصور في الطبق", True),
        ("吃完拉肚子", True),
        ("没有拉肚子", False),
        (None, False),
    ],
)
def test_reports_of_illness_and_pests(text, hazard):
    screened = screen(pl.Series([text] * 2, dtype=pl.String), pl.Series([True, False]))
    assert screened["hazard"].to_list() == [hazard] * 2
    assert screened["polarity"].is_null().to_list() == [False, True]


@pytest.mark.parametrize("spelling", ["{}", "{}s", "{}'s", "A {}!", "x-{}"])
def test_passing_over_texts_without_a_cue_loses_no_report(spelling):
    lists = read_lists("hazards")["en"]
    plain = [spelling.format(report) for report in lists["illness"] + lists["pests"]]
    odd = [text.upper().replace("I", form) for text in plain for form in ("III", "Í", "&#105;", "Ｉ")]
    texts = pl.Series(plain + odd)
    read, skimmed = (screen(texts, pl.Series([toned] * len(texts)))["hazard"] for toned in (True, False))
    assert read.any()
    assert texts.filter(read != skimmed).to_list() == []


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("The pizza was great, and not dear. " * 3000, "positive"),
        ("not " * 25_000, "negative"),
        ("z" * 100_000, "neutral"),
        ("好吃" * 17_000, "positive"),
    ],
    ids=["sentences", "negators", "one word", "chinese"],
)
def test_a_review_of_100_kb(text, sentiment):
    assert read(text)["sentiment"] == sentiment


PIECES = (
    "not too very but if , . great rude food waiter kids late night cold soup 不 好吃 لا لذيذ 😍 très et pas"
)


@settings(max_examples=30)
@given(st.lists(st.text() | st.lists(st.sampled_from(PIECES.split())).map(" ".join), min_size=1, max_size=4))
def test_a_text_is_read_alike_alone_and_in_a_batch(texts):
    together = MODEL.analyse(texts)
    assert np.all(np.abs(together["score"].to_numpy()) <= 1)
    for row, text in enumerate(texts):
        assert_frame_equal(together[row], MODEL.analyse([text]))
