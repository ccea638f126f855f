"""Each built-in rule, fired and narrowly missed."""

import json

import pytest

from tests.cep.scenes import checkin, ids, outcome, prose, review, rush, seconds, usual

NOTHING = ([], set())


@pytest.mark.parametrize("rating", [1, 2, 4, 5])
def test_a_campaign_is_one_signal_that_flags_even_its_first_reviews(rating):
    fakes = rush(rating=rating)
    bystanders = [review(200.5, "regular1", rating=rating), review(200.6, "tourist", rating=6 - rating)]
    (signal,), flagged = outcome("campaign burst", usual() + fakes + bystanders)
    assert flagged == ids(fakes)
    assert (signal["rule"], signal["venue_id"], signal["time"]) == ("campaign", "cafe", fakes[5]["time"])
    evidence = json.loads(signal["evidence"])
    assert (set(evidence["events"]), evidence["first_timers"], evidence["reviews"]) == (ids(fakes[:6]), 6, 7)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param(usual() + rush(accounts=5), id="too few"),
        pytest.param(usual() + rush(name="regular"), id="known accounts"),
        pytest.param(usual() + rush(accounts=8) + rush(accounts=16, name="regular"), id="mostly known"),
        pytest.param(usual() + rush(rating=3), id="lukewarm"),
        pytest.param(usual() + rush(accounts=5) + rush(accounts=5, name="foe", rating=1), id="two-sided"),
        pytest.param(usual() + rush(0, 900, 200, "guest") + rush(accounts=8), id="usual for the venue"),
        pytest.param(usual() + rush(days=0, precision="month"), id="dated by month"),
        pytest.param(usual() + rush(days=0, precision="unknown"), id="undated"),
    ],
)
def test_what_is_no_campaign(history):
    signals, flagged = outcome("campaign", history)
    assert [signal for signal in signals if signal["time"] >= seconds(200)] == []
    assert not any(id_.startswith(("fake", "foe", "regular")) for id_ in flagged)


def test_a_slow_drip_is_a_campaign():
    fakes = rush(accounts=14, days=28, rating=1)
    assert outcome("campaign", usual() + fakes)[1] == ids(fakes)


def test_a_rush_casts_no_doubt_on_the_month_around_it():
    assert outcome("campaign", [*usual(), review(185, "early"), *rush(), review(215, "late")])[1] == ids(
        rush()
    )


def test_texts_take_the_side_of_missing_stars():
    fakes = [event | {"text": prose(n), "polarity": -0.9} for n, event in enumerate(rush(rating=None))]
    assert outcome("campaign", usual() + fakes)[1] == ids(fakes)


def test_accounts_that_warm_up_or_serve_twice_are_still_new():
    fakes = rush() + rush(205, venue="other1", rating=1)
    assert outcome("campaign", usual() + fakes)[1] == ids(fakes)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param(usual() + rush(venue="opening"), id="a new venue"),
        pytest.param(usual() + rush(source="latest-only"), id="a new source"),
        pytest.param(rush(0, 20, 200, "guest") + rush(), id="a source of first-timers"),
    ],
)
def test_without_a_baseline_a_burst_alerts_and_discounts_nothing(history):
    signals, flagged = outcome("campaign burst", history)
    assert ({signal["rule"] for signal in signals}, flagged) == ({"burst"}, set())


def test_regulars_at_an_opening_are_no_burst():
    assert outcome("burst", usual() + rush(venue="opening", name="regular")) == NOTHING


TEXT = "The dumplings here are the best in town, and the owner remembers every guest by name. Come hungry."


def posted(*texts, **more):
    return [review(n, f"user{n}", f"venue{n}", text=text, **more) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    "texts",
    [
        [TEXT, TEXT.upper(), TEXT.replace("town", "the city") + " Wow!"],
        [
            "这家店的饺子是全城最好吃的，老板记得每一位客人的名字，一定要空着肚子来" + end
            for end in ("", "！", "哦")
        ],
        ["Best pizza in town, amazing staff, highly recommend!"] * 5,
    ],
)
def test_copies_are_flagged_and_keep_their_original(texts):
    events = posted(*texts)
    signals, flagged = outcome("copies", [*events, review(1.5, "other", text=prose(1))])
    assert (len(signals), flagged) == (1, ids(events[1:]))


def test_undated_copies_are_copies_too():
    assert len(outcome("copies", posted(TEXT, TEXT, TEXT, time=None, precision="unknown"))[1]) == 2


@pytest.mark.parametrize(
    "events",
    [
        pytest.param(posted(TEXT, TEXT), id="only two"),
        pytest.param(posted(*["Great food!"] * 9), id="a stock phrase"),
        pytest.param(posted(*(f"{TEXT[:40]} {prose(n, 12)}" for n in range(5))), id="the same opening"),
        pytest.param(
            [review(n, f"u{n}", text=TEXT, source=f"site{n}") for n in range(3)], id="three sources"
        ),
        pytest.param([review(n, "fan", text=TEXT) for n in range(4)], id="said again"),
    ],
)
def test_what_is_no_copy(events):
    assert outcome("copies", events) == NOTHING


def spree(venues, hours, **more):
    return [review(n * hours / 24 / venues, "bot", f"venue{n}", **more) for n in range(venues)]


@pytest.mark.parametrize("events", [spree(15, 1), spree(25, 24), spree(25, 0, precision="day")])
def test_a_spree_flags_the_account(events):
    (signal,), flagged = outcome("spree", [*events, review(9, "bot")])
    assert (signal["user_id"], signal["venue_id"], flagged) == ("bot", None, ids(events))


@pytest.mark.parametrize(
    "events", [spree(14, 1), spree(24, 24), spree(24, 0, precision="day"), spree(30, 1, name_only=True)]
)
def test_what_is_no_spree(events):
    assert outcome("spree", events) == NOTHING


def trip(hours, lat=40.7, lon=-74.0, **more):
    return [
        checkin(0, "ann", lat=51.5, lon=-0.1),
        checkin(hours / 24, "ann", "deli", lat=lat, lon=lon, **more),
    ]


def test_nobody_crosses_the_atlantic_in_two_hours():
    others = [checkin(day, "bob", "bar", lat=40.7, lon=-74.0) for day in (-1, 0.01)]
    events = trip(2)
    (signal,), flagged = outcome("travel", [*others, *events, review(0.02, "ann", lat=40.7, lon=-74.0)])
    assert flagged == ids(events[1:])
    assert signal["summary"] == "one account checked in 5,573 km apart within 120 minutes"


@pytest.mark.parametrize("events", [trip(7), trip(0, 51.7, 0), trip(2, None, None), trip(2, precision="day")])
def test_what_is_no_impossible_trip(events):
    assert outcome("travel", events) == NOTHING


def test_a_trend_is_renewed_once_a_day():
    signals, _ = outcome("trending", usual() + rush(accounts=20, days=5, name="regular"))
    assert [(signal["time"] - seconds(200)) // 86400 for signal in signals] == [1, 2, 3, 4]
    assert 1 <= signals[0]["strength"] < signals[-1]["strength"]


@pytest.mark.parametrize(
    "history",
    [
        pytest.param(usual(every=1) + rush(accounts=10, name="regular"), id="busy as ever"),
        pytest.param(usual() + [checkin(200 + n / 4, "waiter") for n in range(30)], id="one person"),
        pytest.param(usual() + rush(name="regular", rating=1), id="complaints"),
        pytest.param(usual() + rush(name="regular", venue="opening"), id="no baseline"),
        pytest.param(usual() + rush(days=0.5), id="a campaign"),
    ],
)
def test_what_is_no_trend(history):
    assert [s for s in outcome("campaign trending", history)[0] if s["rule"] == "trending"] == []


def test_a_trend_is_withdrawn_when_its_reviews_turn_out_to_be_a_campaign():
    signals, _ = outcome("campaign trending", usual() + rush(accounts=20, days=10), campaign={"accounts": 12})
    (campaign,) = (signal for signal in signals if signal["rule"] == "campaign")
    assert {signal["withdrawn"] for signal in signals if signal["rule"] == "trending"} == {campaign["time"]}


@pytest.mark.parametrize(
    ("accounts", "rating", "name", "falls"),
    [(8, 1, "regular", True), (2, 1, "regular", False), (12, 3, "regular", False), (12, 1, "fake", False)],
)
def test_a_fall_needs_enough_honest_low_ratings(accounts, rating, name, falls):
    signals, _ = outcome("campaign fall", usual() + rush(200, accounts, 0.5, name, rating=rating))
    assert any(signal["rule"] == "fall" for signal in signals) == falls


@pytest.mark.parametrize(
    ("reports", "fires"),
    [
        ([(0, "a", 1), (3, "b", 2), (9, "c", 3)], True),
        ([(0, "a", 1), (3, "b", 2), (11, "c", 3)], False),
        ([(0, "a", 1), (3, "b", 2), (9, "b", 3)], False),
        ([(0, "a", 1), (3, "b", 2), (3, "b-on-another-site", 2)], False),
    ],
)
def test_illness_needs_three_people_within_days(reports, fires):
    events = [review(day, user, text=prose(seed), hazard=True) for day, user, seed in reports]
    signals, _ = outcome("illness", [*events, review(5, "well", text=prose(9))])
    assert [set(json.loads(signal["evidence"])["events"]) for signal in signals] == [ids(events)] * fires


def visits(venue, days, daily=2):
    return [checkin(n / daily, None, venue, source="app") for n in range(int(days * daily))]


def test_a_busy_venue_goes_quiet():
    signals, _ = outcome("quiet", visits("cafe", 100) + visits("deli", 120))
    assert [(s["venue_id"], s["summary"]) for s in signals] == [
        ("cafe", "no review or check-in for 14 days, where 27 is usual")
    ]


@pytest.mark.parametrize(
    ("events", "outages"),
    [
        pytest.param(visits("cafe", 100, 0.25) + visits("deli", 140), [], id="never busy"),
        pytest.param(visits("cafe", 100) + visits("deli", 112), [], id="not for long"),
        pytest.param(visits("cafe", 100) + visits("deli", 100) + usual(), [], id="its source stopped"),
        pytest.param(
            visits("cafe", 100) + visits("deli", 140),
            [{"source": "app", "start": seconds(101), "end": seconds(110)}],
            id="its source was broken",
        ),
    ],
)
def test_what_is_no_silence(events, outages):
    assert outcome("quiet", events, outages) == NOTHING
