"""What is learnt from a corpus: sentiment from stars, word vectors, seed terms and themes."""

import subprocess
import sys
from typing import get_args

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from recommender.text.analysis import in_words
from recommender.text.model import TextModel
from recommender.text.options import Similarity, TextOptions
from recommender.text.sentiment.bilstm import BiLstm, build_network, padded_rows
from recommender.text.tokens import tokenise
from recommender.text.vectors import WordVectors
from recommender.text.widening import Neighbourhood
from venuedata.errors import UserError


def spanish(count):
    """No list holds these words, so only the stars can teach them."""
    random, rows = np.random.default_rng(0), []
    for number in range(count):
        good, negated = random.random() < 0.5, random.random() < 0.3
        word = random.choice(["sabrosa", "estupenda"] if good else ["asquerosa", "insípida"])
        dish = random.choice(["sopa", "carne", "tarta", "ensalada"])
        text = f"La {dish} de la mesa {number} {'no ' * negated}estaba {word}"
        rows.append({"text": text, "rating": 5.0 if good != negated else 1.0})
    return pl.DataFrame(rows)


QUESTIONS = [
    "La paella estaba sabrosa",
    "La paella no estaba sabrosa",
    "La paella estaba asquerosa",
    "Estupenda",
]


@pytest.fixture(scope="module")
def model():
    return TextModel.fit(spanish(300), TextOptions())


def sentiments(model, texts):
    return in_words(model.analyse(texts))["sentiment"].to_list()


def test_a_language_without_lists_learns_from_stars(model):
    assert sentiments(model, QUESTIONS) == ["positive", "negative", "negative", "positive"]
    assert sentiments(TextModel.untrained(TextOptions()), QUESTIONS) == ["neutral"] * 4


def test_other_languages_keep_their_lexicon_and_unknown_words_stay_neutral(model):
    assert sentiments(model, ["The food was awful", "很好吃", "xqzv", "", "맛있어요"]) == [
        "negative",
        "positive",
        *["neutral"] * 3,
    ]


def test_stars_that_say_nothing_leave_the_lexicon_in_charge():
    stars = np.random.default_rng(0).choice([1.0, 5.0], 200)
    reviews = pl.DataFrame(
        {"text": [f"We sat at table {n % 50} on day {n}" for n in range(200)], "rating": stars}
    )
    assert sentiments(TextModel.fit(reviews, TextOptions()), ["We loved it", "Awful"]) == [
        "positive",
        "negative",
    ]


def test_fitting_is_repeatable_and_survives_saving(model, tmp_path):
    model.save(tmp_path / "first")
    TextModel.fit(spanish(300), TextOptions()).save(tmp_path / "second")
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()
    assert_frame_equal(TextModel.load(tmp_path / "first").analyse(QUESTIONS), model.analyse(QUESTIONS))


@pytest.mark.parametrize("texts", [[], [None, " "], ["😍"], ["Great soup", "Rude waiter", "太难吃了"]])
def test_a_tiny_corpus_reads_like_no_corpus(texts):
    reviews = pl.DataFrame(
        {"text": texts, "rating": [5, 1, 1][: len(texts)]}, {"text": pl.String, "rating": pl.Float64}
    )
    asked = ["Great food, rude waiter", "很好吃"]
    assert_frame_equal(
        TextModel.fit(reviews, TextOptions()).analyse(asked),
        TextModel.untrained(TextOptions()).analyse(asked),
    )


@pytest.fixture(scope="module")
def glove(tmp_path_factory):
    path = tmp_path_factory.mktemp("glove") / "vectors.txt"
    path.write_text("3 4\nsabrosa 1 0 0 0.5\nasquerosa -1 0 0 0.5\nzebra 0 1 0 0\n")
    return path


def test_the_bilstm_learns_and_then_runs_without_the_training_libraries(glove, tmp_path):
    model = TextModel.fit(spanish(300), TextOptions(learners=["bilstm"], glove=glove))
    assert model.sentiment.scorers["bilstm"].embedding.shape[1] == 4
    model.save(tmp_path)
    script = f"""
import pathlib, sys
from recommender.text.profiles import TextModel
print(*(TextModel.load(pathlib.Path(sys.argv[1])).analyse({QUESTIONS[::2]!r})["score"] > 0))
print(*{{"tensorflow", "keras", "gensim", "sklearn"}} & set(sys.modules))"""
    printed = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True
    )
    assert printed.stdout.split() == ["True", "False"]


def test_the_forward_pass_equals_keras():
    tokens = tokenise(["the soup was not good at all", "fine", "soup " * 400 + "good"])
    terms = np.unique(tokens.term)[1:]
    network = build_network(np.random.default_rng(0).normal(size=(len(terms) + 2, 5)).astype(np.float32))
    rows = padded_rows(tokens, terms)
    expected = [network(row[None, row > 0]).numpy().item() for row in rows]
    np.testing.assert_allclose(BiLstm.of(terms, network).forward(rows), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("lines", "fault"), [("soup a b\n", "not a GloVe file"), ("zebra 1 2\n", "no vector")]
)
def test_an_unusable_glove_file_is_named(tmp_path, lines, fault):
    (tmp_path / "vectors.txt").write_text(lines)
    with pytest.raises(UserError, match=fault):
        WordVectors.from_glove(tmp_path / "vectors.txt", [tokenise(["soup"])])


DISHES = ["pizza", "pasta", "sushi", "salad", "steak", "ramen", "curry", "tacos", "bibingka"]
FILLERS = [f"z{first}{second}q" for first in "bcdfghjk" for second in "bcdfghjk"]


def test_word2vec_widens_the_seed_terms():
    random = np.random.default_rng(0)
    texts = [
        " ".join(random.choice(group, 6))
        for _ in range(120)
        for group in [
            DISHES,
            ["chess", "darts", "poker", "bingo", "mahjong"],
            *np.split(np.array(FILLERS), 8),
        ]
    ]
    options = TextOptions(contexts={"games": ["chess", "darts", "poker", "bingo"]})
    model = TextModel.fit(pl.DataFrame({"text": texts}), options)
    read = in_words(model.analyse(["Great bibingka", "Mahjong", FILLERS[0]]))
    assert read.select("aspects", "contexts").rows() == [
        ("food:positive", None),
        (None, "games"),
        (None, None),
    ]


def test_vectors_that_know_nothing_widen_nothing():
    tokens = tokenise([" ".join(DISHES + FILLERS)] * 20)
    terms = np.unique(tokens.term)
    noise = WordVectors.of(terms, np.random.default_rng(0).normal(size=(len(terms), 3)).astype(np.float32))
    assert Neighbourhood("en", [tokens], noise).widen({"food": DISHES[:-1]}, FILLERS[:40]) == {}


@pytest.mark.parametrize("similarity", get_args(Similarity))
def test_themes_keep_praise_and_complaints_apart(similarity):
    texts = [
        *("Great fish tacos", "The fish tacos are amazing", "Love the fish taco"),
        *("Awful fish tacos", "The fish tacos were not good", "Soggy fish tacos"),
        *("Long wait", "The wait was long", "Such a long wait!"),
        *("I had the soup", "Soup on Monday", "They have soup"),
        "Lovely oysters",
    ]
    model = TextModel.fit(pl.DataFrame({"text": texts}), TextOptions(similarity=similarity))
    themes = [
        [(model.themes.labels[n], model.themes.sides[n] - 1) for n in own]
        for own in model.analyse(texts)["themes"]
    ]
    expected = [("fish tacos", 1), ("fish tacos", -1), ("long wait", -1), ("soup", 0)]
    assert themes == [*([theme] for theme in expected for _ in range(3)), []]


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("Great pizza and wings", [1, 1]),
        ("Pizza and wings were awful", [-1, -1]),
        ("Had the ribs, the wait is long", [0, -1]),
    ],
)
def test_a_subject_takes_only_the_opinion_of_its_clause(text, sides):
    model = TextModel.untrained(TextOptions())
    (batch,) = model.read([text])
    assert (model.phrases(batch.opinions).side - 1).tolist() == sides
