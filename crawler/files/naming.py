"""Ids for venues that a file gives only by name."""

import re
from hashlib import blake2b

import polars as pl

POSITION_DECIMALS = 5  # about a metre


def slug(text: str) -> str:
    """Letter case, spacing and punctuation make no other venue."""
    return "-".join(re.sub(r"['’]", "", text.casefold()).translate(_PUNCTUATION).split()) or text


def ids_from_names(venues: pl.DataFrame) -> pl.Series:
    """The name, and a hash of the place if one is given. Stored ids depend on this: never change it."""
    given = venues.select("name", pl.col("lat", "lon").round(POSITION_DECIMALS), "address", "city")
    distinct = given.unique()
    ids = pl.Series("venue_id", [_id(*venue) for venue in distinct.iter_rows()], pl.String)
    joined = given.join(
        distinct.with_columns(ids), on=given.columns, how="left", nulls_equal=True, maintain_order="left"
    )
    return joined["venue_id"]


def _id(
    name: str | None, lat: float | None, lon: float | None, address: str | None, city: str | None
) -> str | None:
    place = f"{lat},{lon}" if lat is not None else slug(f"{address or ''} {city or ''}").strip()
    parts = [
        slug(name) if name else None,
        blake2b(place.encode(), digest_size=4).hexdigest() if place else None,
    ]
    return "-".join(filter(None, parts)) if name or lat is not None else None


_PUNCTUATION = str.maketrans(dict.fromkeys('!"#$%()*+,-./:;<=>?@[\\]^_`{|}~–—“”‘', " "))
