"""Turns a release's rows and rankings into the values that a guide answers with."""

import math
from typing import Any

from recommender.ranking.catalog import Catalog
from recommender.ranking.ranker import Ranking
from recommender.ranking.reasons import ONE_PRAISE, Reason
from venuerank.results import Quotation, RankedVenue
from venuerank.serving.quoting import Passage

_COPIED = ("venue_id", "name", "lat", "lon", "address", "city", "price", "rating", "rating_count")
_LISTS = ("categories", "tags")
SCORE_DIGITS = 6


def card(catalog: Catalog, venue: int) -> dict[str, Any]:
    """The fields of a `Venue`."""
    row = catalog.row(venue)
    return {name: row[name] for name in _COPIED} | {name: tuple(row[name]) for name in _LISTS}


def ranked_cards(
    catalog: Catalog, ranking: Ranking, reasons: list[list[Reason]], quoted: dict[Passage, Quotation]
) -> tuple[RankedVenue, ...]:
    km, openings = ranking.km, ranking.openings
    scores = ranking.scores[ranking.places].round(SCORE_DIGITS).tolist()
    return tuple(
        RankedVenue(
            **card(catalog, venue),
            rank=place + 1,
            score=scores[place],
            reasons=_sentences(reasons[place], quoted),
            distance_km=None if km is None or math.isnan(km[venue]) else round(float(km[venue]), 3),
            open=openings.state(venue) if openings else None,
            open_until=openings.until(venue) if openings else None,
        )
        for place, venue in enumerate(ranking.venues)
    )


def _sentences(reasons: list[Reason], quoted: dict[Passage, Quotation]) -> tuple[str, ...]:
    """No sentence is quoted twice for one venue."""
    sentences, said = [], set()
    for reason in reasons:
        quotation = quoted.get((reason.review_id, reason.topic))
        if quotation and quotation.text not in said:
            said.add(quotation.text)
            sentences.append(f"{reason.text}: “{quotation.text}”")
        elif reason.text != ONE_PRAISE:
            sentences.append(reason.text)
    return tuple(sentences)
