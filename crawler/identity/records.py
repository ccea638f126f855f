"""Findings to records for the store."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from crawler.identity.reviews import ReviewDirectory, Sighting
from crawler.identity.venues import VenueDirectory
from crawler.reading.findings import Findings
from venuedata.tables import INCOMING_REVIEWS, VENUES, Columns, Records, frame

Row = dict[str, Any]


@dataclass(frozen=True)
class Identified:
    records: Records  # one row for each venue and review; reviews also name their `page`
    sightings: list[Sighting]  # new or changed, to be recalled by later crawls
    skipped: Counter[str]


def identify(
    pages: Mapping[str, Findings], venues: VenueDirectory, recall: Callable[[set[str]], Iterable[Sighting]]
) -> Identified:
    """`recall` gives the sightings of the reviews of some venues."""
    skipped: Counter[str] = Counter()
    venue_rows: dict[str, Row] = {}
    mentions = []
    for page, findings in pages.items():
        skipped += findings.skipped
        for venue in findings.venues:
            if venue_id := venues.identify(venue, findings):
                mentions.append((page, venue_id, venue.reviews))
                if "name" in venue.fields:
                    _overlay(venue_rows, venue_id, {"venue_id": venue_id, **venue.fields})
            else:
                skipped["review without a venue"] += len(venue.reviews)
    reviews = ReviewDirectory(venues.source, recall({venue_id for _, venue_id, found in mentions if found}))
    review_rows: dict[str, Row] = {}
    for page, venue_id, found in mentions:
        for row in reviews.identify(venue_id, found):
            row["page"] = page
            _overlay(review_rows, row["review_id"], row)
    records = Records(
        _frame(VENUES, venue_rows, venues.source),
        _frame({**INCOMING_REVIEWS, "page": pl.String}, review_rows, venues.source),
    )
    return Identified(records, list(reviews.changed.values()), skipped)


def _overlay(rows: dict[str, Row], key: str, row: Row) -> None:
    if key in rows:
        rows[key] |= {name: value for name, value in row.items() if value is not None}
    else:
        rows[key] = row


def _frame(columns: Columns, rows: dict[str, Row], source: str) -> pl.DataFrame:
    return frame(columns, rows.values()).with_columns(source=pl.lit(source))
