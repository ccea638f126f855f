"""Small rankers whose scores are plain to see: a venue's popularity is its number of visitors."""

import polars as pl

from recommender.history import History
from recommender.model import Model
from recommender.models.popularity import Popularity
from recommender.parameters import parse_query
from recommender.ranking import filters
from recommender.ranking.catalog import Catalog
from recommender.ranking.lists import with_standing
from recommender.ranking.options import PublishOptions
from recommender.ranking.ranker import Ranker
from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.profiles import VenueProfiles
from venuedata.snapshot import PLACED_VENUES, Snapshot
from venuedata.tables import CHECKINS, REVIEWS, frame

KM = 1 / 111.195  # degrees of latitude


def ranker_of(venues, visits=(), reviews=(), **options):
    """A venue has `visitors`, and `km` north of 50,10. `visits` are (user, venue), oldest first."""
    placed = [{"lat": 50 + v["km"] * KM, "lon": 10.0, **v} if "km" in v else v for v in venues]
    blank = {"categories": [], "tags": [], "aliases": [], "zone": "UTC"}
    crowd = [(None, venue["venue_id"]) for venue in venues for _ in range(venue.get("visitors", 0))]
    checkins = [
        {"user_id": user, "venue_id": venue, "time": 0 if user is None else n, "flagged": False}
        for n, (user, venue) in enumerate([*crowd, *visits])
    ]
    text = TextModel.untrained(TextOptions())
    said = frame(REVIEWS, ({"review_id": f"r{n}", "flagged": False, **row} for n, row in enumerate(reviews)))
    said = pl.concat([said, text.analyse(said["text"])], how="horizontal")
    venues = frame(PLACED_VENUES, (blank | venue for venue in placed)).sort("venue_id")
    snapshot = Snapshot(venues, said, frame(CHECKINS, checkins))
    history = History.of(snapshot)
    profiles = VenueProfiles.build(text, venues, said)
    model = Model("popularity", history, profiles, {"popularity": Popularity.fit(history)})
    catalog = Catalog.counted(with_standing(model), snapshot.reviews, snapshot.checkins)
    settings = PublishOptions(**options)
    return Ranker(model, catalog, filters.unpublished(catalog, settings), settings.town_km)


def ranked(ranker, **asked):
    return ranker.rank(parse_query("UTC", **asked))


def ids(ranker, **asked):
    return " ".join(ranker.catalog.ids[venue] for venue in ranked(ranker, **asked).venues)
