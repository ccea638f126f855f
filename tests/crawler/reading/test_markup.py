import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.limits import NESTING, Skipped
from crawler.reading.page import PageReader
from tests.sites import jsonld, review, venue

JSON_LD = jsonld(
    {
        "@type": ["Thing", "https://schema.org/BarOrPub"],
        "name": "Fox &amp; Fig",
        "servesCuisine": "Thai, Lao",
        "address": {"streetAddress": "1 Mill Lane", "addressLocality": "Ely"},
        "geo": {"latitude": "52,4", "longitude": 0.26},
        "aggregateRating": {"ratingValue": "4,5", "reviewCount": "12,070"},
        "openingHoursSpecification": [
            {"dayOfWeek": ["https://schema.org/Friday"], "opens": "18:00:00", "closes": "02:00:00"},
            {"dayOfWeek": "Monday", "opens": "00:00", "closes": "00:00"},
            {"dayOfWeek": "Friday", "opens": "10:00", "closes": "11:00", "validThrough": "2020-01-01"},
        ],
        "review": {
            "author": {"name": "Ann", "url": "/u/7"},
            "datePublished": "2025-03-01",
            "description": "Hot.<br>Very <b>good</b>.",
            "reviewRating": {"ratingValue": 8, "worstRating": 0, "bestRating": 10},
        },
    }
)
MICRODATA = """<div itemscope itemtype="http://schema.org/BarOrPub">
<h1><a itemprop="name" href="/v/1">Fox &amp; Fig</a></h1><i itemprop="servesCuisine">Thai</i>
<i itemprop="servesCuisine">Lao</i><time itemprop="openingHours" datetime="Fr 18:00-02:00">late</time>
<div itemprop="address" itemscope itemtype="http://schema.org/PostalAddress">
  <b itemprop="streetAddress">1 Mill Lane</b><b itemprop="addressLocality">Ely</b></div>
<div itemprop="geo" itemscope itemtype="http://schema.org/GeoCoordinates">
  <meta itemprop="latitude" content="52.4"><meta itemprop="longitude" content="0.26"></div>
<div itemprop="aggregateRating" itemscope itemtype="http://schema.org/AggregateRating">
  <b itemprop="ratingValue">4,5</b><b itemprop="ratingCount">12 070 reviews</b></div>
<div itemprop="review" itemscope itemtype="http://schema.org/Review">
  <a itemprop="author" href="/u/7">Ann</a><time itemprop="datePublished" datetime="2025-03-01">March</time>
  <div itemprop="reviewBody"><p>Hot.</p><p>Very <b title="a > b">good</b>.<script>x()</script></p></div>
  <div itemprop="reviewRating" itemscope itemtype="http://schema.org/Rating"><b itemprop="ratingValue">8</b>
  <meta itemprop="worstRating" content="0"><meta itemprop="bestRating" content="10"></div></div></div>"""
RDFA = MICRODATA.replace('itemscope itemtype="http://schema.org/', 'typeof="schema:').replace(
    'itemprop="', 'property="schema:'
)


def told(findings):
    return {one.fields.get("name"): [found.text for found in one.reviews] for one in findings.venues}


@pytest.mark.parametrize("page", [JSON_LD, MICRODATA, RDFA], ids=["json-ld", "microdata", "rdfa"])
def test_every_syntax_gives_the_same(read, page):
    findings = read(page)
    (found,) = findings.venues
    assert found.fields == {
        "name": "Fox & Fig",
        "categories": ["Thai", "Lao", "Bar or Pub"],
        "address": "1 Mill Lane, Ely",
        "city": "Ely",
        "hours": "Fr 18:00-02:00",
        "lat": 52.4,
        "lon": 0.26,
        "site_rating": 4.5,
        "site_rating_count": 12070,
        "url": "http://eats.example/v/1",
    }
    (said,) = found.reviews
    assert (said.user_id, said.name_id, said.rating, said.text) == ("</u/7>", "<ann>", 4.2, "Hot. Very good.")
    assert said.date.precision == "day" and not findings.skipped


def test_a_graph_with_references(read):
    graph = [
        {"@type": "WebPage", "@id": "#page", "mainEntity": {"@id": "#a"}},
        {"@type": "Hotel", "@id": "#a", "name": "A", "review": [{"@id": "#r1"}], "address": {"@id": "#at"}},
        {"@type": "Bakery", "@id": "#b", "name": "B"},
        {"@type": "PostalAddress", "@id": "#at", "streetAddress": "2 Quay"},
        {"@type": "Person", "@id": "#ann", "name": "Ann"},
        review("first", {"@id": "#ann"}, **{"@id": "#r1"}),
        review("second", itemReviewed={"@id": "#b"}),
        {"@type": "AggregateRating", "ratingValue": 3, "itemReviewed": {"@id": "#b"}},
    ]
    findings = read(jsonld({"@graph": graph}))
    assert told(findings) == {"A": ["first"], "B": ["second"]}
    a, b = findings.venues
    assert (a.street, a.reviews[0].user_id, b.fields["site_rating"]) == ("2 Quay", "<ann>", 3)


def test_reviews_that_each_name_their_venue(read):
    said = [review(text, itemReviewed=venue(name)) for text, name in ["1A", "2B", "3A"]]
    assert told(read(jsonld(said))) == {"A": ["1", "3"], "B": ["2"]}


def test_branches_on_one_page_stay_apart(read):
    branches = [{"@type": "ListItem", "item": venue("Chain", address=f"{n} High St")} for n in (1, 2)]
    assert len(read(jsonld({"@type": "ItemList", "itemListElement": branches})).venues) == 2


def test_a_review_beside_the_pages_one_venue_is_of_it(read):
    assert told(read(jsonld(venue("A"), review("loose")))) == {"A": ["loose"]}


def test_a_review_that_names_its_subject_in_words(read):
    said = [review("ours", itemReviewed="a"), review("other", itemReviewed="Kettle")]
    assert told(read(jsonld(venue("A"), *said))) == {"A": ["ours"]}


def test_a_profile_link_that_all_share_is_no_profile(read):
    said = [review(name, {"name": name, "url": "/login"}) for name in ("Zoe\u0308", "Bo")]
    (found,) = read(jsonld(venue("A", *said))).venues
    assert [(one.user_id, one.text) for one in found.reviews] == [("<zoë>", "Zoë"), ("<bo>", "Bo")]


@pytest.mark.parametrize(
    ("page", "first"), [("/v/1?page=2", "/v/1"), ("/v/1/page/2/", "/v/1/"), ("/?p=12", "/?p=12")]
)
def test_addresses_are_those_of_the_first_page(read, page, first):
    (found,) = read(jsonld(venue("A", review())), url=f"http://eats.example{page}").venues
    assert found.fields["url"] == found.reviews[0].url == f"http://eats.example{first}"


def test_itemref_and_prefixed_keys(read):
    page = '<p itemscope itemtype="https://schema.org/Zoo Store" itemref="n"></p><p id="n"><b itemprop=name>A'
    assert told(read(page + jsonld({"type": "schema:Winery", "schema:name": {"@value": "B"}}))) == {
        "A": [],
        "B": [],
    }


@pytest.mark.parametrize("kind", ["Product", "Book", "Article", "Recipe", "Organization", "Event"])
def test_other_things_are_not_venues(read, kind):
    thing = {**venue("Kettle", review()), "@type": kind, "aggregateRating": {"ratingValue": 4}}
    thing |= {"publisher": venue("Paper"), "location": {"@type": "Place", "name": "Hall"}}
    assert told(read(jsonld(thing, review(itemReviewed={"@type": kind, "name": "Kettle"})))) == {}


def test_a_shops_products_do_not_lend_it_their_reviews(read):
    kettle = {"@type": "Product", "name": "Kettle", "review": review("boils")}
    assert told(read(jsonld(venue("Shop", makesOffer={"itemOffered": kettle}), kettle, review()))) == {
        "Shop": []
    }


BLOCK = json.dumps(venue("B", review("it's {fine,} ]")))


@pytest.mark.parametrize(
    "broken",
    [
        BLOCK.replace("it's ", "it's\n\x0b\t"),
        BLOCK.replace(', "name"', ',\x01 "name"'),
        BLOCK[:-1] + ",}",
        BLOCK + ";",
        f"//<![CDATA[\n{BLOCK}\n//]]>",
        f"/*<![CDATA[*/[{BLOCK}]/*]]>*/",
        f"<!-- {BLOCK} -->",
        html.escape(BLOCK),
        BLOCK[:-2],
    ],
)
def test_a_broken_block_is_mended(read, broken):
    page = f'{jsonld(venue("A"))}<script type="application/ld+json">{broken}</script>'
    assert told(read(page)) == {"A": [], "B": ["it's {fine,} ]"]}


@pytest.mark.parametrize("hopeless", ["oops", "[" * 50_000, '{"a":' * 50_000], ids=["text", "lists", "items"])
def test_a_hopeless_block_loses_nothing_else(read, hopeless):
    findings = read(f'<script type="application/ld+json">{hopeless}</script>{jsonld(venue("A"))}')
    assert told(findings) == {"A": []}
    assert findings.skipped == {"unreadable JSON-LD": 1}


def test_missing_and_unreadable_values_are_blank(read):
    unrated = {"ratingValue": 0, "reviewCount": 0}
    said = [review("a", rating=None), review("b", "Anonymous", "whenever", 11), review(None, rating=None)]
    findings = read(jsonld(venue("A", *said, aggregateRating=unrated, geo={"latitude": 0, "longitude": 0})))
    (found,) = findings.venues
    assert not found.fields.keys() & {"site_rating", "lat"}
    assert [(one.rating, one.user_id) for one in found.reviews] == [(None, "<ann lee>"), (None, None)]
    assert findings.skipped == {"unreadable rating": 1, "unreadable date": 1, "empty review": 1}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("GBK", "老北京炸酱面"), ("Shift_JIS", "すし処さくら"), ("windows-1256", "مطعم الشام")],
)
def test_encodings(read, encoding, name):
    page = f'<p itemscope itemtype="https://schema.org/Restaurant"><b itemprop="name">{name}</b>'
    assert told(read(page.encode(encoding), content_type=f"text/html; charset={encoding}")) == {name: []}
    assert told(read(f'<meta charset="{encoding}">{page}'.encode(encoding))) == {name: []}


@pytest.mark.parametrize(
    "level", ["<div>", "<div></span>", "<span><div></span>", "<div><!--</div>-->", "<li><dd>"]
)
def test_deep_nesting_is_refused(read, level):
    with pytest.raises(Skipped, match="nested too deeply"):
        read(level * (NESTING + 1))


def test_endless_attributes_are_refused(read):
    with pytest.raises(Skipped, match="attributes"):
        read("<p " + " ".join(f"a{n}" for n in range(50_000)) + ">")


def test_a_long_page_with_unclosed_tags_is_not_deep(read):
    drawing = f'<svg d="{"1 " * 9000}">{"<rect/>" * 5000}</svg><ul>{"<li>a" * 5000}</ul>'
    assert told(read("<div><p><span>a<br><li><img></div>" * NESTING + drawing + jsonld(venue("A")))) == {
        "A": []
    }


NAMES = (
    "name review author url @id @type address geo latitude itemReviewed reviewRating ratingValue bestRating"
)
NAMES += (
    " aggregateRating reviewCount openingHoursSpecification dayOfWeek opens datePublished @value reviewBody"
)
LEAVES = st.sampled_from(
    ["Restaurant", "Review", "#a", "/v/2", "http://[", "4", "", "\ud800", 4, 1e999, None, True]
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4)
    ),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(NAMES.split()), VALUES, min_size=3, max_size=6))
def test_values_of_any_shape_cost_no_other_venue(odd):
    page = jsonld(venue("A"), {**venue("B"), **odd}, venue("C", {**review(), **odd}))
    findings, _ = PageReader(str, "UTC").read("http://eats.example/", page.encode())
    assert {"A", "C"} <= told(findings).keys()
