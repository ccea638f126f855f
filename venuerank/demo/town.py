"""Generates the town: venues with strengths, diners with tastes and habits, and one bought campaign."""

import math
import random
import tomllib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

PARTS = tomllib.loads(Path(__file__).with_name("town.toml").read_text("utf-8"))
ASPECTS = ("food", "service", "ambience", "price")
SITES = ("guide", "blog")
CAMPAIGN_REVIEWS = 24


@dataclass(frozen=True, eq=False)
class Venue:
    number: int
    name: str
    cuisine: dict[str, Any]
    address: str
    phone: str
    place: tuple[float, float]
    quality: dict[str, float]  # by aspect; about -1 to 1
    occasion: list[str]  # what its reviewers say it suits
    sites: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    number: int
    site: str
    author: str
    venue: Venue
    time: datetime
    stars: int
    text: str


@dataclass(frozen=True)
class Town:
    venues: list[Venue]
    reviews: list[Review]  # oldest first
    campaigner: Venue  # the poor venue that bought five-star reviews


def generate_town(
    last_day: date, *, venues: int = 48, diners: int = 320, days: int = 240, seed: int = 0
) -> Town:
    chance = random.Random(seed)
    places = [
        _venue(chance, number, word) for number, word in enumerate(chance.sample(PARTS["names"], venues), 1)
    ]
    calendar = [last_day - timedelta(back) for back in range(days)]
    visits = [
        visit for number in range(diners) for visit in _dine(chance, f"diner-{number:03}", places, calendar)
    ]

    on_guide = Counter(venue for site, _, venue, *_ in visits if site == "guide")
    campaigner = min(
        (venue for venue in on_guide if on_guide[venue] >= 8), key=lambda venue: venue.quality["food"]
    )
    for number in range(CAMPAIGN_REVIEWS):
        when = _mealtime(chance, calendar[chance.randint(3, 5)], "lunch")
        praise = _text(chance, campaigner, dict.fromkeys(ASPECTS, 1.0), when, "lunch")
        visits.append(("guide", f"foodie-{number:02}", campaigner, when, 5, praise))

    rising = max(places, key=lambda venue: venue.quality["food"] - on_guide[venue] / 40)
    regulars = sorted(
        {author for site, author, *_ in visits if site == "guide" and author.startswith("diner")}
    )
    for author in chance.sample(regulars, min(20, len(regulars))):
        visits.append(("guide", author, rising, *_visit(chance, rising, chance.choice(calendar[:9]), 0)))

    visits.sort(key=lambda visit: visit[3])
    return Town(places, [Review(number, *visit) for number, visit in enumerate(visits, 1)], campaigner)


def _venue(chance: random.Random, number: int, word: str) -> Venue:
    cuisine = PARTS["cuisines"][number % len(PARTS["cuisines"])]
    standard = chance.gauss(0.35, 0.4)
    return Venue(
        number=number,
        name=chance.choice(cuisine["titles"]).format(word),
        cuisine=cuisine,
        address=f"{number * 2 + 1} {chance.choice(PARTS['streets'])}",
        phone=f"+1 202 555 01{number:02}",  # a range reserved for fiction
        place=_somewhere(chance),
        quality={aspect: chance.gauss(standard, 0.35) for aspect in ASPECTS},
        occasion=chance.choice(PARTS["sentences"]["occasions"]),
        sites=SITES if number % 3 else SITES[:1],
    )


def _somewhere(chance: random.Random) -> tuple[float, float]:
    lat, lon = PARTS["centre"]
    return round(chance.gauss(lat, 0.008), 5), round(chance.gauss(lon, 0.02), 5)


def _dine(
    chance: random.Random, author: str, venues: list[Venue], calendar: list[date]
) -> list[tuple[Any, ...]]:
    """One diner's visits: near home, to the cuisines they like, and back to where they were happy."""
    site = chance.choices(SITES, [3, 1])[0]
    home, generosity = _somewhere(chance), chance.gauss(0, 0.25)
    tastes = chance.sample(PARTS["cuisines"], 2)
    appeal = {
        venue: math.exp(venue.quality["food"] - 70 * math.dist(home, venue.place))
        * (6 if venue.cuisine in tastes else 1)
        for venue in venues
        if site in venue.sites
    }
    visits = []
    for day in sorted(chance.sample(calendar, min(len(calendar), 2 + int(chance.expovariate(1 / 9))))):
        (venue,) = chance.choices(list(appeal), list(appeal.values()))
        when, stars, text = _visit(chance, venue, day, generosity)
        appeal[venue] *= 1.3 if stars >= 4 else 0.2
        visits.append((site, author, venue, when, stars, text))
    return visits


def _visit(chance: random.Random, venue: Venue, day: date, generosity: float) -> tuple[datetime, int, str]:
    meal = chance.choice(venue.cuisine["meals"])
    when = _mealtime(chance, day, meal)
    felt = {aspect: chance.gauss(venue.quality[aspect] + generosity, 0.35) for aspect in ASPECTS}
    stars = round(3.2 + 0.9 * felt["food"] + 0.25 * sum(felt.values()))
    return when, max(1, min(5, stars)), _text(chance, venue, felt, when, meal)


def _mealtime(chance: random.Random, day: date, meal: str) -> datetime:
    return datetime.combine(day, time(chance.randint(*PARTS["meals"][meal]), chance.randrange(60)), UTC)


def _text(chance: random.Random, venue: Venue, felt: dict[str, float], when: datetime, meal: str) -> str:
    sentences = PARTS["sentences"]
    aspects = ["food", *chance.sample(ASPECTS[1:], chance.randint(1, 2))]
    said = [chance.choice(sentences[aspect]["good" if felt[aspect] > 0 else "bad"]) for aspect in aspects]
    if felt["ambience"] > 0 and chance.random() < 0.4:
        said.append(chance.choice(venue.occasion))
    chance.shuffle(said)
    blanks = {name: chance.choice(words) for name, words in PARTS["words"].items()}
    blanks |= {"dish": chance.choice(venue.cuisine["dishes"]), "street": venue.address.partition(" ")[2]}
    filled = (
        sentence.format(**blanks, meal=meal, weekday=f"{when:%A}")
        for sentence in [chance.choice(sentences["openings"]), *said]
    )
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in filled if sentence)
