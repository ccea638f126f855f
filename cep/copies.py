"""Finds the earlier review that a text copies, without comparing every pair.

A sketch is a one-permutation MinHash (Li, Owen and Zhang, 2012) of the text's runs of eight bytes, once case,
spaces and punctuation are gone. That is eight Latin letters, four Arabic ones or nearly three Chinese ones.
"""

import unicodedata

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cep.timeline import Integers, groups_of

BINS = 32
SKETCHED_CHARACTERS = 2000
BAND = 3  # texts are compared when this many neighbouring bins agree

_EMPTY = 0xFFFF
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_BATCH = 200  # texts, whose runs fit in the processor's cache
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio

Sketches = NDArray[np.uint16]


def sketch(texts: pl.Series) -> pl.DataFrame:
    """Each text's `sketch`, and its length as `letters`, in bytes."""
    evened = (unicodedata.normalize("NFKC", text[:SKETCHED_CHARACTERS]).lower() for text in texts.to_list())
    # Spaces and the like are nearly all that goes, and a table drops them far sooner than the pattern does.
    packed = pl.Series([text.encode().translate(None, _ASCII_MARKS) for text in evened], dtype=pl.Binary)
    bare = packed.cast(pl.String).str.replace_all(r"[^\p{L}\p{N}]+", "")
    sketches = [
        row.tobytes() for start in range(0, len(bare), _BATCH) for row in _bins(bare.slice(start, _BATCH))
    ]
    return pl.DataFrame({"sketch": pl.Series(sketches, dtype=pl.Binary), "letters": bare.str.len_bytes()})


def _bins(texts: pl.Series) -> Sketches:
    lengths = texts.str.len_bytes().to_numpy().astype(np.int64)
    content = texts.str.join("").item().encode() + bytes(8)
    runs = np.ndarray(int(lengths.sum()), "<u8", content, strides=(1,)) * _MIX
    runs ^= runs >> np.uint64(32)
    runs *= _MIX
    values = (runs >> np.uint64(43)).astype(np.uint16)
    for back in range(1, 8):  # runs that reach into the next text
        values[(np.cumsum(lengths) - back)[lengths >= back]] = _EMPTY
    cells = np.repeat(np.arange(len(texts)) * BINS, lengths) + (runs >> np.uint64(59)).astype(np.int64)
    bins = np.full(len(texts) * BINS, _EMPTY, np.uint16)
    np.minimum.at(bins, cells, values)
    return bins.reshape(-1, BINS)


def find_copies(reviews: pl.DataFrame, similarity: float) -> pl.DataFrame:
    """The `event_id`, `original_id` and `similarity` of each review that resembles an earlier one.

    Reviews come in the order of time. Sources are kept apart, as one review is often seen through several.
    A person who says the same thing again about the same venue has copied nobody.
    """
    sketches = reviews["sketch"].bin.reinterpret(dtype=pl.Array(pl.UInt16, BINS)).to_numpy()
    original = _originals(sketches, groups_of(reviews, "source"), similarity)
    rows = np.flatnonzero(original != np.arange(len(original)))
    posting = reviews.select(pl.coalesce(pl.col("author").cast(pl.String), "event_id"), "venue_id")
    is_new = posting.with_columns(original=original).hash_rows().is_first_distinct()
    copies = {
        "event_id": reviews["event_id"].gather(rows),
        "original_id": reviews["event_id"].gather(original[rows]),
        "similarity": _similarity(sketches, rows, original[rows]),
    }
    return pl.DataFrame(copies).filter(is_new.gather(rows))


def _originals(sketches: Sketches, sources: Integers, similarity: float) -> Integers:
    """For each text the earliest that it resembles, followed back to one that resembles none."""
    original = np.arange(len(sketches))
    for start in range(0, BINS - BAND + 1, BAND):
        band = sources
        for column in range(start, start + BAND):
            band = (band << 16) | sketches[:, column]
        rows = pl.DataFrame({"band": band}).with_row_index("row").filter(pl.col("band").is_duplicated())
        # A common phrase can put a stranger first in the band, so the one before is tried too.
        for candidate in (pl.col("row").first(), pl.col("row").shift()):
            pairs = rows.select("row", earlier=candidate.over("band")).drop_nulls()
            row, earlier = pairs["row"].to_numpy(), pairs["earlier"].to_numpy()
            row, earlier = row[earlier < original[row]], earlier[earlier < original[row]]
            alike = _similarity(sketches, row, earlier) >= similarity
            original[row[alike]] = earlier[alike]
    while not np.array_equal(original, further := original[original]):
        original = further
    return original


def _similarity(sketches: Sketches, rows: Integers, others: Integers) -> NDArray[np.float64]:
    """An estimate of the Jaccard index of two texts' runs."""
    these, those = sketches[rows], sketches[others]
    filled = (these != _EMPTY) | (those != _EMPTY)
    return ((these == those) & filled).sum(axis=1) / np.maximum(filled.sum(axis=1), 1)
