import gzip
import json
import tracemalloc
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
import xlsxwriter

from crawler.files.sheets import SAMPLE_ROWS
from venuedata.errors import UserError

GIVEN = {"user": {"id": "007", "city": "Oslo"}, "venue_id": 12, "stars": 4.5, "text": "Très bon"}
REVIEW = {"user_id": "007", "venue_id": "12", "rating": 4.5, "text": "Très bon"}


def lines(*objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(GIVEN, GIVEN)),
        ("a.json", "\ufeff" + lines(GIVEN, GIVEN)),
        ("a.json", json.dumps([GIVEN, GIVEN], indent=2)),
        ("a.jsonl", json.dumps([GIVEN, GIVEN])),
        ("a.json", json.dumps({"id": "page-1", "data": {"items": [GIVEN, GIVEN]}, "pages": [1, 2]})),
    ],
)
def test_json_rows_are_found_wherever_they_are(read, name, content):
    result = read(content, name)
    assert (result.reviews, result.venues) == ([REVIEW, REVIEW], [])


def test_dotted_paths_are_mapped(read):
    venue = {
        "key": {"n": 7},
        "title": "Joe's",
        "at": {"point": [12.5, 55.6]},
        "categories": [{"title": "Beer, Wine"}],
    }
    result = read(lines(venue), "a.json", map={"venue_id": "key.n", "lon": "at.point.0", "lat": "at.point.1"})
    assert result.venues == [
        {"venue_id": "7", "name": "Joe's", "categories": ["Beer, Wine"], "lat": 55.6, "lon": 12.5}
    ]


@pytest.mark.parametrize(
    "wrap", [lambda venue: [venue], lambda venue: {"result": venue}, lambda venue: venue]
)
def test_reviews_listed_under_a_venue_are_its_own(read, wrap):
    reviews = [{"id": "r", "author": "ann", "rating": 2, "said": "Meh"}]
    venue = {
        "id": "v",
        "name": "Joe's",
        "rating": 4,
        "location": {"lat": 1.5, "lng": 2.5},
        "reviews": reviews,
    }
    result = read(json.dumps(wrap(venue)), "a.json", map={"text": "reviews.said"})
    assert result.venues[0] == {"venue_id": "v", "name": "Joe's", "lat": 1.5, "lon": 2.5, "site_rating": 4}
    assert result.reviews == [
        {"review_id": "r", "user_id": "ann", "venue_id": "v", "rating": 2, "text": "Meh"}
    ]


def test_reviews_may_repeat_the_id_of_the_venue_that_lists_them(read):
    result = read(
        json.dumps([{"id": "v", "name": "Joe's", "reviews": [{"venue_id": "v", "text": "a"}]}]), "a.json"
    )
    assert (result.venues[0], result.reviews) == (
        {"venue_id": "v", "name": "Joe's"},
        [{"venue_id": "v", "text": "a"}],
    )


def test_visits_listed_under_a_user_are_theirs(read):
    result = read(lines(*[{"id": "u", "name": "Ann", "checkins": [{"venue_id": "v"}]}] * 2), "a.jsonl")
    assert (result.checkins, result.venues) == ([{"user_id": "u", "venue_id": "v"}] * 2, [])


def test_a_key_that_first_comes_late_is_read(read):
    content = lines(
        *[{"venue_id": "v", "text": "a"}] * SAMPLE_ROWS, {"venue_id": "v", "stars": 2, "date": "2020"}
    )
    assert read(content, "a.jsonl").reviews[-1] == {"venue_id": "v", "rating": 2, "time": "2020"}


def test_a_bad_line_is_a_fault_and_a_bad_document_an_error(read):
    result = read(
        lines(GIVEN, 5, {**GIVEN, "text": "cut \ud83d"}) + '{"venue_id": \n' + "[" * 100_000, "a.jsonl"
    )
    assert [review["text"] for review in result.reviews] == ["Très bon", "cut ?"]
    assert result.faults == dict.fromkeys([2, 4, 5], "not a JSON object")
    with pytest.raises(UserError, match=r"not valid JSON.*near.*oops"):
        read('[{"venue_id": oops}]', "a.json")


@pytest.mark.parametrize("opening", ["[", '{"a":', '[{"a":'])
def test_deep_nesting_is_refused_before_it_takes_memory(read, opening):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="nested more than"):
            read(opening * 100_000, "a.json")
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


YELP_BUSINESSES = {
    2014: {
        "type": "business",
        "neighborhoods": [],
        "open": False,
        "full_address": "1 Main St",
        "categories": ["Food", "Beer, Wine & Spirits"],
        "hours": {
            "Monday": {"open": "07:00", "close": "15:30"},
            "Friday": {"open": "00:00", "close": "00:00"},
        },
        "attributes": {"Price Range": 2, "Ambience": {"romantic": True, "divey": False}},
    },
    2017: {
        "is_open": 0,
        "address": "1 Main St",
        "categories": ["Food", "Beer, Wine & Spirits"],
        "hours": ["Monday 7:0-15:30", "Friday 0:0-0:0"],
        "attributes": ["RestaurantsPriceRange2: 2", "Ambience: {'romantic': True, 'divey': False}"],
    },
    2019: {
        "is_open": 0,
        "address": "1 Main St",
        "categories": "Food, Beer, Wine & Spirits",
        "hours": {"Monday": "7:0-15:30", "Friday": "0:0-0:0"},
        "attributes": {"RestaurantsPriceRange2": "2", "Ambience": "{'romantic': True}", "HasTV": "False"},
    },
}


@pytest.mark.parametrize("release", YELP_BUSINESSES)
def test_yelps_businesses_read_alike_in_every_release(read, release):
    business = {
        "business_id": "b",
        "name": "Joe's",
        "stars": 3.5,
        "review_count": 8,
        **YELP_BUSINESSES[release],
    }
    (venue,) = read(lines(business), "business.json").venues
    assert venue.pop("hours").replace(";", ",") == "Mo 07:00-15:30, Fr 00:00-24:00"
    assert venue == {
        "venue_id": "b",
        "name": "Joe's",
        "categories": ["Food", "Beer, Wine & Spirits"],
        "tags": ["romantic"],
        "address": "1 Main St",
        "price": "$$",
        "closed": True,
        "site_rating": 3.5,
        "site_rating_count": 8,
    }


@pytest.mark.parametrize(
    ("given", "times"),
    [
        (
            {"date": "2011-10-15 00:47:37, 2011-12-07 21:00:41"},
            ["2011-10-15T00:47:37Z", "2011-12-07T21:00:41Z"],
        ),
        ({"checkin_info": {"9-5": 2, "7-5": 1}, "type": "checkin"}, [None] * 3),
        ({"time": ["Fri-0:2", "Sat-21:1"], "type": "checkin"}, [None] * 3),
        ({"time": {"Friday": {"21:00": 2, "1:00": 1}}}, [None] * 3),
    ],
)
def test_yelps_checkins_are_one_row_each(read, given, times):
    checkins = read(lines(*[{"business_id": "b", **given}] * 2), "checkin.json").checkins
    assert [checkin.get("time") for checkin in checkins] == times * 2


def test_yelps_times_are_utc_and_its_first_release_mixes_types(read):
    tip = {
        "user_id": "u",
        "business_id": "b",
        "text": "Yum",
        "date": "2017-09-15 02:42:47",
        "compliment_count": 0,
    }
    assert read(lines(tip, tip), "tip.json").reviews[0]["time"] == "2017-09-15T02:42:47Z"
    user = {"type": "user", "user_id": "u", "name": "Ann", "votes": {}, "average_stars": 4, "url": "http://u"}
    review = {
        "type": "review",
        "review_id": "r",
        "business_id": "b",
        "stars": 4,
        "date": "2011-01-26",
        "votes": {},
    }
    business = {"type": "business", "business_id": "b", "name": "Joe's", "schools": []}
    result = read(lines(*[user] * (SAMPLE_ROWS + 1), review, business), "yelp_academic_dataset.json")
    assert result.venues == [{"venue_id": "b", "name": "Joe's"}]
    assert result.reviews == [{"review_id": "r", "venue_id": "b", "rating": 4, "time": "2011-01-26"}]


def test_foursquares_files_are_latin_1_without_quoting(read):
    tips = read(b'1\t20\t"caf\xe9\n2\t20\tw\\/\\u2014"\n', "dataset_ubicomp2013_tips.txt").reviews
    assert [tip["text"] for tip in tips] == ['"café', 'w/—"']
    tags = read(b"15\t\n20\tbar,happy hour\n", "dataset_ubicomp2013_tags.txt").venues
    assert tags == [{"venue_id": "15"}, {"venue_id": "20", "tags": ["bar", "happy hour"]}]
    assert len(read(b"1\t20\n1\t20\n", "dataset_ubicomp2013_checkins.txt").checkins) == 2


@pytest.mark.parametrize(
    "header",
    ["", "userId,venueId,venueCategoryId,venueCategory,latitude,longitude,timezoneOffset,utcTimestamp\n"],
)
def test_foursquares_dated_checkins_are_local_and_describe_their_venues(read, header):
    line = "470\t49bb\t4bf5\tCafé\t40.7\t-74.0\t-240\tTue Apr 03 18:00:09 +0000 2012\n"
    result = read(header + line.replace("\t", ",") if header else line.encode("latin-1"), "renamed.txt")
    assert result.checkins == [{"user_id": "470", "venue_id": "49bb", "time": "2012-04-03T14:00:09-04:00"}]
    assert result.venues == [{"venue_id": "49bb", "categories": ["Café"], "lat": 40.7, "lon": -74.0}]


def test_openstreetmap_features_are_venues(read):
    def feature(coordinates, **tags):
        return {
            "type": "Feature",
            "properties": {"name": "Bo", **tags},
            "geometry": {"coordinates": coordinates},
        }

    tags = {"cuisine": "pizza;ice_cream", "diet:vegan": "yes", "addr:street": "Elm", "addr:housenumber": "3"}
    features = [
        feature(
            [12.5, 55.5], amenity="cafe", stars="3", source="survey", opening_hours="Mo 09:00-12:00", **tags
        ),
        feature([[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]], **{"disused:amenity": "bar", "phone": None}),
        {**feature([1, 2], shop="bakery"), "id": "node/7"},
    ]
    first, second, third = read(json.dumps({"name": "all", "features": features}), "a.geojson").venues
    assert len({first.pop("venue_id"), second.pop("venue_id"), third["venue_id"], "node/7"}) == 3
    assert first == {
        "name": "Bo",
        "categories": ["cafe", "pizza", "ice cream"],
        "tags": ["vegan"],
        "lat": 55.5,
        "lon": 12.5,
        "address": "3 Elm",
        "hours": "Mo 09:00-12:00",
    }
    assert second == {"name": "Bo", "categories": ["bar"], "lat": 2, "lon": 1, "closed": True}


def test_each_worksheet_is_a_table(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Made in March")
        book.add_worksheet("Blank")
        reviews = book.add_worksheet("Reviews")
        reviews.write(1, 1, "Our reviews")
        reviews.write_row(3, 1, ["User", "Venue ID", "Stars", "Review", "Date"])
        reviews.write_row(4, 1, ["007", 12, 4.5, "Très bon", date(2021, 3, 4)])
        reviews.write_row(6, 1, ["u", None, 3])
        venues = book.add_worksheet("Venues")
        venues.write_row(0, 0, ["id", "name", "closed"])
        venues.write_row(1, 0, [12, "Joe's", False])
    result = read(name="a.xlsx")
    assert result.reviews == [{**REVIEW, "time": "2021-03-04"}]
    assert result.venues == [{"venue_id": "12", "name": "Joe's", "closed": False}]
    assert (result.faults, len(result.skipped)) == ({7: "no venue"}, 2)


@pytest.mark.parametrize("user", [{"user_id": "007"}, {"user": {"id": "007"}}])
def test_parquet_keeps_its_types_meaning(read, tmp_path, user):
    time = datetime(2021, 7, 1, 19, tzinfo=ZoneInfo("Europe/Oslo"))
    row = {**user, "venue_id": 12.0, "stars": 4.5, "text": "Très bon", "time": time, "photo": b"\xff"}
    pl.DataFrame([row], schema_overrides={"time": pl.Datetime("us", "Europe/Oslo")}).write_parquet(
        tmp_path / "a"
    )
    packed = gzip.compress((tmp_path / "a").read_bytes())
    assert read(packed, "a.parquet.gz").reviews == [{**REVIEW, "time": "2021-07-01T19:00:00+02:00"}]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.zip", "a.tar"])
def test_a_damaged_file_gets_one_line(read, name):
    with pytest.raises(UserError, match=rf"^\S+{name} [^\n]+$"):
        read("not what its name says", name)
