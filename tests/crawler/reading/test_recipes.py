import pytest
from pydantic import ValidationError

from crawler.options import Recipe
from tests.sites import jsonld, venue

REVIEWS = """<div class="review" data-id="7"><a class="who" href="/u/1">Ann</a><i class="stars s-40"></i>
<time datetime="2025-03-01">Saturday</time><p>Hot<br>soup.</p><p>Kind <b>staff</b>.</p></div>
<div class="review" data-id="8"><span class="who">Bo</span><time>25/03/2025</time><p>Cold.</p></div>"""
REVIEW_RECIPE = {
    "each": ".review",
    "id": "@data-id",
    "author": ".who",
    "profile": "a.who",
    "date": "time",
    "rating": {"css": ".stars @class", "pattern": r"s-(\d+)"},
    "scale": [10, 50],
    "text": "p",
}


def test_a_recipe_reads_text_attributes_and_patterns(read):
    page = f"""<h1>Blue Door</h1><a class="tag">Thai</a><a class="tag">Bar</a><b class="gone"></b>
    <table><tr><td>Mon-Fri</td><td>9am-5pm</td></tr></table><p id="n">4,5 from 1,200 diners</p>
    <script>map(52.4, -0.26)</script>{REVIEWS}"""
    rules = {
        "name": "h1",
        "categories": ".tag",
        "hours": "tr",
        "closed": ".gone",
        "rating": "#n",
        "rating_count": {"css": "#n", "pattern": "from (.*)"},
        "lat": {"css": "script", "pattern": r"map\((.*),"},
        "lon": {"css": "script", "pattern": r", (.*)\)"},
    }
    (found,) = read(page, {"venue": rules, "review": REVIEW_RECIPE}).venues
    assert found.fields == {
        "name": "Blue Door",
        "categories": ["Thai", "Bar"],
        "hours": "Mo-Fr 09:00-17:00",
        "closed": True,
        "site_rating": 4.5,
        "site_rating_count": 1200,
        "lat": 52.4,
        "lon": -0.26,
        "url": "http://eats.example/v/1",
    }
    assert [(one.key, one.user_id, one.rating, one.text, one.date.clock) for one in found.reviews] == [
        ("id:7", "</u/1>", 4, "Hot soup. Kind staff.", 1740787200),
        ("id:8", "<bo>", None, "Cold.", 1742860800),
    ]


def test_a_recipe_adds_to_the_venue_in_the_markup(read):
    page = jsonld(venue("Blue Door", telephone="1"), venue("Nearby", url="/v/2")) + f"<em>$$</em>{REVIEWS}"
    main, nearby = read(page, {"venue": {"price": "em"}, "review": REVIEW_RECIPE}).venues
    assert (main.fields["phone"], main.fields["price"], len(main.reviews)) == ("1", "$$", 2)
    assert "price" not in nearby.fields and not nearby.reviews


def test_each_venue_of_a_page_keeps_its_own_reviews(read):
    page = f"<article><h2>A</h2></article><article><h2>B</h2>{REVIEWS}</article>"
    venues = read(page, {"venue": {"each": "article", "name": "h2"}, "review": REVIEW_RECIPE}).venues
    assert [(one.fields["name"], len(one.reviews)) for one in venues] == [("A", 0), ("B", 2)]


def test_a_page_that_the_recipe_does_not_fit_yields_nothing(read):
    assert (
        read("<p>About us", {"venue": {"name": "h1", "closed": ".x"}, "review": REVIEW_RECIPE}).venues == []
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"name": "h1["}, "not a CSS selector"),
        ({"name": {"css": "h1", "pattern": "("}}, "not a regular expression"),
        ({"scale": [5, 5]}, "must differ"),
    ],
)
def test_mistakes_are_caught_in_the_settings(rules, message):
    with pytest.raises(ValidationError, match=message):
        Recipe.model_validate({"venue": rules})
