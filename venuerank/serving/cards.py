"""Turns a release's rows and rankings into the values that a guide answers with."""

import math
from typing import Any

import sqlalchemy as sa

from recommender.model import Model
from recommender.ranking.catalog import Catalog
from recommender.ranking.ranker import Ranking
from recommender.ranking.reasons import Reason
from venuerank.results import Quotation, RankedVenue
from venuerank.store.live import quotable

_COPIED = ("venue_id", "name", "lat", "lon", "address", "city", "price", "rating", "rating_count")
SCORE_DIGITS = 6

Passage = tuple[str | None, str]  # a review's id and the topic of one of its sentences


def card(catalog: Catalog, venue: int) -> dict[str, Any]:
    """The fields of a `Venue`."""
    row = catalog.row(venue)
    return {name: row[name] for name in _COPIED} | {"categories": tuple(row["categories"])}


def quotations(connection: sa.Connection, model: Model, passages: set[Passage]) -> dict[Passage, Quotation]:
    """From the store's own text, so a review that has been removed, flagged or reworded is not quoted."""
    wordings = quotable(connection, {review_id for review_id, _ in passages if review_id})
    return {
        (review_id, topic): Quotation(review_id, sentence, wordings[review_id].url)
        for review_id, topic in passages
        if review_id in wordings and (sentence := model.profiles.model.quote(wordings[review_id].text, topic))
    }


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
            open=openings and openings.state(venue),
            open_until=openings and openings.until(venue),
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
        else:
            sentences.append(reason.text)
    return tuple(sentences)
