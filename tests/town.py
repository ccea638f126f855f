"""Puts a small Larkhaven straight into a store, for tests that need realistic facts without a crawl."""

from datetime import date

from tests.facts import load
from venuerank.demo.town import PARTS, generate_town

LAST_DAY = date(2025, 6, 30)


def small_town(**size):
    return generate_town(LAST_DAY, **{"venues": 24, "diners": 90, "days": 120, **size})


def town_rows(town):
    """Venues are `v1`, `v2`, ... and diners `diner-000`, `diner-001`, ..."""
    venues = [
        {
            "venue_id": f"v{venue.number}",
            "name": venue.name,
            "categories": [venue.cuisine["category"]],
            "lat": venue.place[0],
            "lon": venue.place[1],
            "address": venue.address,
            "city": PARTS["name"],
            "hours": venue.cuisine["hours"],
            "price": venue.cuisine["price"],
        }
        for venue in town.venues
    ]
    reviews = [
        {
            "review_id": f"r{review.number}",
            "user_id": review.author,
            "venue_id": f"v{review.venue.number}",
            "time": review.time.isoformat(),
            "rating": review.stars,
            "text": review.text,
        }
        for review in town.reviews
    ]
    return {"venues": venues, "reviews": reviews}


def load_town(workspace, **size):
    town = small_town(**size)
    load(workspace, **town_rows(town))
    return town
