import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.values.counts import parse_count
from crawler.values.ratings import parse_rating


@pytest.mark.parametrize(
    ("arguments", "rating"),
    [
        (["4,5"], 4.5),
        (["٤٫٥"], 4.5),
        (["Rated 4.0 out of 5 stars"], 4),
        (["4,5 Sterne von 5"], 4.5),
        (["5つ星のうち4.5"], 4.5),
        (["10/10"], 5),
        (["100%"], 5),
        (["★★★★☆"], 4),
        (["★★★½"], 3.5),
        (["stars-3"], 3),
        (["0.5"], 1),
        (["5.5", None, 10], 3),
        (["50", 0, 100], 3),
        (["0", 0, 5], 1),
        (["-1", -2, 2], 2),
        (["1", 6, 1], 5),
        (["0"], None),
        (["8"], None),
        (["-3"], None),
        (["great"], None),
        (["3", 3, 3], None),
    ],
)
def test_ratings(arguments, rating):
    assert parse_rating(*arguments) == rating


@given(st.integers(-5, 5), st.integers(1, 100), st.integers(0, 10), st.sampled_from(".,"))
def test_a_rating_keeps_its_place_on_any_scale(worst, width, tenths, point):
    written = f"{worst + width * tenths / 10:.1f}".replace(".", point)
    assert parse_rating(written, worst, worst + width) == pytest.approx(1 + 0.4 * tenths, abs=1e-3)


@given(st.text("0123456789.,/%- ★☆of٤²", max_size=12), st.none() | st.floats(), st.none() | st.floats())
def test_any_text_gives_a_rating_from_one_to_five_or_none(text, worst, best):
    rating = parse_rating(text, worst, best)
    assert rating is None or 1 <= rating <= 5


@pytest.mark.parametrize(
    ("text", "count"),
    [("(1.2K reviews)", 1200), ("3.4万", 34000), ("250.0", 250), ("١٢٬٠٧٠", 12070), ("12 Meinungen", 12)],
)
def test_counts(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize("text", ["many", "4.5", "-3", "9" * 30])
def test_what_is_no_count(text):
    assert parse_count(text) is None


@given(st.integers(0, 10**9), st.sampled_from(["", ",", ".", " ", "\u202f", "'"]))
def test_a_count_survives_any_grouping(count, separator):
    assert parse_count(f"{count:,} reviews".replace(",", separator)) == count
