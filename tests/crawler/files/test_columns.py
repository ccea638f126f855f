import pytest

from venuedata.errors import UserError


@pytest.mark.parametrize(
    ("content", "counts"),
    [
        ("id,name,stars,review_count\n1,Joe's,4,12", (1, 0, 0)),
        ("name,rating\nJoe's,4\nAl's,3", (2, 0, 0)),
        ("name,rating\nJoe's,4\nJoe's,3", (1, 2, 0)),
        ("venue_id,name,address,created_at\n1,Joe's,1 Main St,2020-01-01", (1, 0, 0)),
        ("venue_id\n1", (1, 0, 0)),
        ("venue_id,rating\n1,4", (0, 1, 0)),
        ("restaurant,review\nJoe's,Good", (1, 1, 0)),
        ("userId,itemId,rating\nu,1,4", (0, 1, 0)),
        ("user_id,venue_id", (0, 0, 0)),
        ("rule,time,venue_id,user_id,evidence\nburst,2020,v,u,{}", (0, 0, 0)),
        ("id,user_id,venue_id\n1,u,1", (0, 0, 1)),
        ("venue_id,date\n1,2020-01-01", (0, 0, 1)),
    ],
)
def test_columns_tell_what_a_file_holds(read, content, counts):
    result = read(content)
    assert (len(result.venues), len(result.reviews), len(result.checkins)) == counts


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("wer,wo,text\nu,v,gut", {}, r"\(wer, wo, text\) names the venue.*--map venue_id=COLUMN"),
        ("venue_id,name\n1,a", {"map": {"stars": "x"}}, '"stars" is not a field'),
    ],
)
def test_what_is_not_understood_is_refused_with_the_way_out(read, content, options, message):
    with pytest.raises(UserError, match=message):
        read(content, **options)


def test_reviews_in_a_folder_are_not_passed_over_for_want_of_a_venue(read, tmp_path):
    (tmp_path / "reviews.csv").write_text("user,wo,text\nu,v,gut")
    with pytest.raises(UserError, match="--map venue_id"):
        read(name=".")


def test_a_map_names_columns_and_leaves_fields_out(read):
    mapped = {"user_id": "Wer", "venue_id": "wo", "text": "rating", "time": ""}
    result = read("wer,wo,rating,date\nu,v,gut,2020\n", map=mapped)
    assert result.reviews == [{"user_id": "u", "venue_id": "v", "text": "gut"}]


def test_a_venues_cells_are_read_in_their_usual_spellings(read):
    result = read(
        "id;name;cuisine;Latitude;Longitude;rating;reviews;is_open;opening hours\n"
        "1;Café\xa0Olé;Bar, Tapas;40,75;−73,5;4,5;12.070;no;Monday to Friday 9am - 5pm\n"
        "2;NA;['Beer, Wine', 'Pub'];40°45'N;73.5° W;8/10;1.2K;TRUE;24/7\n"
        "3;Total;N/A;95;10;good;many;maybe;ask us\n"
        "4;Nowhere;;0;0;0;;;\n"
    )
    place = {"lat": 40.75, "lon": -73.5}
    first = {
        "venue_id": "1",
        "name": "Café Olé",
        "categories": ["Bar", "Tapas"],
        "hours": "Mo-Fr 09:00-17:00",
    }
    second = {"venue_id": "2", "name": "NA", "categories": ["Beer, Wine", "Pub"], "hours": "24/7"}
    assert result.venues == [
        {**first, **place, "closed": True, "site_rating": 4.5, "site_rating_count": 12070},
        {**second, **place, "closed": False, "site_rating": 4.111, "site_rating_count": 1200},
        {"venue_id": "3", "name": "Total"},
        {"venue_id": "4", "name": "Nowhere"},
    ]
    assert result.blanked == {"lat": 1, "site_rating": 2, "site_rating_count": 1, "open": 1, "hours": 1}


@pytest.mark.parametrize(
    ("cells", "first"),
    [(["a, b", "c;d"], ["a, b"]), (["a|b"], ["a", "b"]), (["a, b"] * 6 + ["wink ;)"], ["a", "b"])],
)
def test_a_columns_usual_mark_divides_its_lists(read, cells, first):
    assert read("id\ttags\n" + "".join(f"1\t{cell}\n" for cell in cells)).venues[0]["tags"] == first


def ratings(read, cells, **options):
    result = read("user_id,venue_id,rating\n" + "".join(f"u,v,{cell}\n" for cell in cells), **options)
    return [review.get("rating") for review in result.reviews]


@pytest.mark.parametrize(
    ("cells", "scale", "stars"),
    [
        ([10, 5, 0], (0, 10), [5, 3, 1]),
        ([-1, 1, 1], (-1, 1), [1, 5, 5]),
        ([0, 1, 1], (0, 1), [1, 5, 5]),
        ([1, 6, 6], (6, 1), [5, 1, 1]),
    ],
)
def test_another_scale_must_be_named(read, cells, scale, stars):
    with pytest.raises(UserError, match="--scale"):
        ratings(read, cells * 3)
    assert ratings(read, cells, scale=scale) == stars


def test_a_stray_rating_is_blanked_and_its_review_kept(read):
    assert ratings(read, [5, 44, 0, "★★★☆☆", "#DIV/0!", 2]) == [5, None, None, 3, None, 2]


def test_a_name_and_a_place_identify_a_venue_without_an_id(read):
    result = read(
        "restaurant,city,text\nJoe's Pizza,Rome,a\nJOES  PIZZA,rome,b\nJoe's Pizza,Oslo,c\nAl's,,d\n"
    )
    rome, again, oslo, als = (review["venue_id"] for review in result.reviews)
    assert rome == again != oslo
    assert (rome, als) == ("joes-pizza-904b4b93", "als")  # stored ids depend on this spelling
    assert [venue["name"] for venue in result.venues] == ["Joe's Pizza", "Joe's Pizza", "Al's"]


def test_a_bare_name_is_the_venues_only_if_the_venue_keeps_it(read):
    assert read("venue_id,name,text\n1,Joe's,a\n1,Joe's,b\n").venues == [{"venue_id": "1", "name": "Joe's"}]
    assert read("venue_id,name,text\n1,Ann,a\n1,Bob,b\n").venues == []
