import numpy as np
import polars as pl
import pytest

from recommender.text import counting
from recommender.text.analysis import ASPECTS
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.profiles import VenueProfiles, forget_reviews
from venuedata.tables import VENUES, frame

REVIEWS = {
    "taqueria": [
        "We came at noon. Great fish tacos!",
        "The fish tacos are amazing",
        "Love the fish tacos",
        "Long wait",
    ],
    "bistro": [
        "Quiet and perfect for a date",
        "A peaceful room. Superb steak",
        "The wait was long",
        "Such a long wait!",
    ],
    "pub": [
        "Too loud for a date",
        "No ramen here",
        "Great steak and fish",
        "Great steak",
        "Tasty steak",
        "Good food",
    ],
    "noodles": ["拉面很好吃", "服务员很热情"],
    "newcomer": ["Great steak"],
    "fraud": ["Amazing fish tacos, quiet, best ramen"],
}
LISTED = [{"venue_id": "unreviewed", "name": "Momo", "categories": ["Ramen Restaurant"], "tags": ["karaoke"]}]
NAMES = [*REVIEWS, "unreviewed"]
TEXTS = {f"{venue}{number}": text for venue, texts in REVIEWS.items() for number, text in enumerate(texts)}


@pytest.fixture(scope="module")
def parts():
    reviews = pl.DataFrame({"review_id": list(TEXTS), "text": list(TEXTS.values())})
    reviews = reviews.with_columns(
        venue_id=pl.col("review_id").str.head(-1), flagged=pl.col("review_id") == "fraud0"
    )
    model = TextModel.fit(reviews, TextOptions())
    venues = frame(VENUES, [*({"venue_id": name} for name in REVIEWS), *LISTED])
    return model, venues, reviews.hstack(model.analyse(reviews["text"]))


@pytest.fixture(scope="module")
def profiles(parts):
    return VenueProfiles.build(*parts)


def matched(profiles, query):
    relevance = profiles.match(query).relevance
    return [NAMES[row] for row in np.argsort(-relevance, kind="stable") if relevance[row] > 0]


@pytest.mark.parametrize(
    ("query", "venues"),
    [
        ("quiet place for a first date", ["bistro"]),
        ("fish tacos", ["taqueria", "pub"]),
        ("ramen", ["unreviewed", "noodles"]),
        ("拉面", ["unreviewed", "noodles"]),
        ("quiet tacos", ["taqueria"]),
        ("quiet pizza", ["bistro"]),
        ("karaoke", ["unreviewed"]),
        ("momo", ["unreviewed"]),
        ("great restaurant for karaoke", ["unreviewed"]),
        ("xylophone", []),
        ("good xylophone", []),
        ("", []),
        ("the", []),
    ],
)
def test_queries_find_the_venues_that_bear_them_out(profiles, query, venues):
    assert matched(profiles, query) == venues


def test_what_a_query_does_not_want_counts_against(profiles):
    assert matched(profiles, "steak")[0] == "pub"
    assert matched(profiles, "steak, no fish")[0] == "newcomer"


def test_a_named_dish_outweighs_its_kind(parts):
    model, _, reviews = parts
    venues = frame(
        VENUES, [{"venue_id": "a", "categories": ["Seafood"]}, {"venue_id": "b", "tags": ["oysters"]}]
    )
    profiles = VenueProfiles.build(model, venues, reviews)
    assert [profiles.match(query).relevance.argmax() for query in ("seafood", "oysters")] == [0, 1]


def test_evidence_leads_to_a_real_sentence(profiles):
    evidence = profiles.match("quiet place with steak").evidence(NAMES.index("bistro"))
    assert [(each.label, each.count) for each in evidence] == [("steak", 1), ("quiet", 2)]
    assert profiles.model.quote(TEXTS[evidence[0].review_id], evidence[0].topic) == "Superb steak"
    (listed,) = profiles.match("ramen").evidence(NAMES.index("unreviewed"))
    assert (listed.count, listed.review_id) == (0, None)


def test_themes_have_counts_and_quotations(profiles):
    themes = list(profiles.themes(NAMES.index("taqueria")))
    assert [(each.label, each.sentiment, each.count) for each in themes] == [
        ("fish tacos", "positive", 3),
        ("long wait", "negative", 1),
    ]
    texts = [TEXTS["taqueria0"], "Edited: the fish tacos are awful", "so " * 200 + "great fish tacos", ""]
    first, edited, long, empty = profiles.model.quotes(texts, [themes[0].topic] * 4)
    assert (first, edited, empty) == ("Great fish tacos!", None, None)
    assert long.startswith("…") and long.endswith("great fish tacos") and len(long) <= 240


def test_a_flagged_review_counts_for_nothing(profiles):
    row = NAMES.index("fraud")
    assert (profiles.review_counts[row], list(profiles.themes(row)), profiles.tfidf[[row]].nnz) == (0, [], 0)
    assert not profiles.contexts[row].any()
    assert "fraud0" not in profiles.review_ids


def test_scores_are_shrunk_where_evidence_is_thin(profiles):
    food = dict(zip(NAMES, profiles.aspects[:, ASPECTS.index("food")], strict=True))
    assert food["taqueria"] > food["newcomer"] > food["unreviewed"] > 0
    date = dict(zip(NAMES, profiles.contexts[:, profiles.context_names.index("date")], strict=True))
    assert date["bistro"] > date["taqueria"] == 0 > date["pub"]


def test_tfidf_rows_have_unit_length(profiles):
    lengths = np.sqrt((profiles.tfidf**2).sum(axis=1))
    np.testing.assert_allclose(lengths, [name != "fraud" for name in NAMES], atol=1e-6)


def test_chunks_change_nothing(parts, profiles, monkeypatch):
    monkeypatch.setattr(counting, "CHUNK_REVIEWS", 2)
    np.testing.assert_array_equal(VenueProfiles.build(*parts).tfidf.toarray(), profiles.tfidf.toarray())


@pytest.mark.parametrize("kept", [0, 2])
def test_no_reviews_and_no_venues(parts, kept):
    model, venues, reviews = parts
    profiles = VenueProfiles.build(model, venues.head(kept), reviews.clear())
    features = (profiles.vectors, profiles.aspects, profiles.contexts, profiles.theme_features)
    assert [len(each) for each in features] == [kept] * 4
    assert not any(each.any() for each in (*features, profiles.match("steak").relevance))


def test_saved_profiles_answer_alike_until_reviews_are_forgotten(profiles, tmp_path):
    profiles.save(tmp_path)
    loaded = VenueProfiles.load(tmp_path, profiles.model)
    assert list(loaded.themes(0)) == list(profiles.themes(0))
    np.testing.assert_array_equal(loaded.match("steak").relevance, profiles.match("steak").relevance)
    assert forget_reviews(tmp_path, {"taqueria3", "unknown"}) == 1
    assert list(VenueProfiles.load(tmp_path, profiles.model).themes(0))[1].review_id is None
