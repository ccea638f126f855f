"""Ids for what has none: events by their content, people by a keyed hash."""

from collections import Counter
from hashlib import blake2b

import polars as pl
import sqlalchemy as sa

from venuerank.store.state import read_state


def hash_key(connection: sa.Connection) -> bytes:
    """The store's secret, made by its first migration."""
    return bytes.fromhex(str(read_state(connection, "hash_key")))


def keyed_hash(key: bytes, text: str) -> str:
    return blake2b(text.encode(), key=key, digest_size=10).hexdigest()


def reviewer_id(key: bytes, source: str, profile_or_name: str) -> str:
    """The id under which a crawled reviewer is stored, which does not give their name away."""
    return f"{source}:{keyed_hash(key, profile_or_name)}"


def text_hashes(texts: pl.Series) -> pl.Series:
    def number(text: str) -> int:
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)

    return pl.Series("text_hash", [None if text is None else number(text) for text in texts], pl.Int64)


class ContentIds:
    """Numbers the identical rows of one file, so that repeats are kept and a second import adds nothing."""

    def __init__(self) -> None:
        self._seen: Counter[bytes] = Counter()

    def of(self, rows: pl.DataFrame) -> pl.Series:
        """An id for each row. Stored ids depend on this spelling of the content: it must never change."""
        cells = pl.all().cast(pl.String).fill_null("")
        ids = []
        for content in rows.select(pl.concat_str(cells, separator="\x1f")).to_series():
            digest = blake2b(content.encode(), digest_size=10).digest()
            self._seen[digest] += 1
            ids.append(f"{digest.hex()}-{self._seen[digest]}")
        return pl.Series(ids, dtype=pl.String)
