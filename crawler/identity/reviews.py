"""A crawled review is known by the site's id or permalink; else by author and absolute date; else by text.

What a site shows of a review varies: "2 days ago" becomes a date, a list shows the name where the venue's
page links the profile, a recipe gains a field. So each is compared with all that is known of the venue's.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from crawler.identity.venues import digest
from crawler.reading.findings import FoundReview
from crawler.values.dates import WrittenDate
from venuedata.times import Precision

TELLING_LENGTH = 20  # a shorter text, such as "Great food", is no sign that two reviews are one

CANDIDATES = 100  # for each clue: a busy venue has thousands of nameless five-star reviews

_SPELLED = {Precision.SECOND: 19, Precision.DAY: 10, Precision.MONTH: 7, Precision.YEAR: 4}


@dataclass(slots=True)
class Sighting:
    """What tells a review from the others of its venue."""

    review_id: str
    venue_id: str
    key: str | None  # the kind of the site's key ("i", "u" or "#") and its digest
    user_id: str | None
    name_id: str | None
    date: str | None  # absolute, in ISO 8601 at its precision
    text: str  # a digest; empty without text
    length: int


class ReviewDirectory:
    """Those in `changed` are yet to be stored."""

    def __init__(self, source: str, known: Iterable[Sighting]) -> None:
        self.source = source
        self.changed: dict[str, Sighting] = {}
        self._ids: set[str] = set()
        self._index: defaultdict[tuple[str, str], list[Sighting]] = defaultdict(list)
        for sighting in known:
            self._enter(sighting)

    def identify(self, venue_id: str, reviews: list[FoundReview]) -> list[dict[str, Any]]:
        """The rows for one venue's reviews on one page."""
        taken: set[str] = set()
        rows, unmatched = [], []
        # Unchanged reviews claim their ids first, so that a new one is not taken for an edit of theirs.
        for review in reviews:
            seen = _sighting(venue_id, review)
            if known := next((other for other in self._candidates(seen) if _is_same(seen, other)), None):
                taken.add(known.review_id)
                rows.append(self._again(review, seen, known))
            else:
                unmatched.append((review, seen))
        for review, seen in unmatched:
            for known in self._candidates(seen):
                is_free = (
                    known.review_id not in taken or not (seen.text and known.text) or _is_cut(review, known)
                )
                if _is_same(seen, known) or (is_free and _is_edit(seen, known)):
                    rows.append(self._again(review, seen, known))
                    break
            else:
                rows.append(self._new(review, seen))
            taken.add(rows[-1]["review_id"])
        return rows

    def _candidates(self, seen: Sighting) -> list[Sighting]:
        index, venue_id = self._index, seen.venue_id
        return [other for clue in _clues(seen) for other in index.get((venue_id, clue), [])[-CANDIDATES:]]

    def _enter(self, sighting: Sighting, already: Iterable[str] = ()) -> None:
        self._ids.add(sighting.review_id)
        for clue in _clues(sighting):
            if clue not in already:
                self._index[sighting.venue_id, clue].append(sighting)

    def _new(self, review: FoundReview, seen: Sighting) -> dict[str, Any]:
        if seen.key and seen.key[0] != "#":
            basis: tuple[str | None, ...] = (seen.key,)
        else:
            basis = (
                (seen.user_id, seen.date)
                if seen.user_id and seen.date
                else (seen.user_id, seen.date, seen.text)
            )
        seen.review_id = f"{self.source}:{digest(seen.venue_id, *basis)}"
        while seen.review_id in self._ids:
            seen.review_id = f"{self.source}:{digest(seen.review_id, seen.text)}"
        self._enter(seen)
        self.changed[seen.review_id] = seen
        return _row(review, seen, review.text)

    def _again(self, review: FoundReview, seen: Sighting, known: Sighting) -> dict[str, Any]:
        before, clues = _facts(known), _clues(known)
        is_cut = _is_cut(review, known)
        known.key, known.date = seen.key or known.key, seen.date or known.date
        if seen.user_id and (seen.user_id != seen.name_id or known.user_id == known.name_id):
            known.user_id = seen.user_id  # a bare name never replaces a profile
        known.name_id = seen.name_id or known.name_id
        if review.text and not is_cut:
            known.text, known.length = seen.text, seen.length
        if _facts(known) != before:
            self._enter(known, clues)
            self.changed[known.review_id] = known
        return _row(review, known, None if is_cut else review.text)


def _sighting(venue_id: str, review: FoundReview) -> Sighting:
    words = review.text.replace(" ", "") if review.text else ""
    text = digest(words) if words else "" if review.user_id else digest(review.rating)
    key = review.key and review.key[0] + digest(review.key)
    return Sighting(
        "", venue_id, key, review.user_id, review.name_id, _spelled(review.date), text, len(words)
    )


@lru_cache(maxsize=10_000)
def _spelled(date: WrittenDate | None) -> str | None:
    if date is None or date.relative:
        return None
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(date.clock))[: _SPELLED[date.precision]]


def _facts(sighting: Sighting) -> tuple[str | None, ...]:
    return sighting.key, sighting.user_id, sighting.name_id, sighting.date, sighting.text


def _clues(sighting: Sighting) -> list[str]:
    """A review that is the same shares one of these."""
    text = sighting.text if sighting.length >= TELLING_LENGTH or not sighting.user_id else None
    name_id = sighting.name_id if sighting.name_id != sighting.user_id else None
    whole = f"{sighting.user_id}{sighting.date}{sighting.text}"
    return [clue for clue in (sighting.key, whole, sighting.user_id, name_id, text) if clue]


def _keys_agree(one: Sighting, other: Sighting) -> bool | None:
    """None where they decide nothing. An anchor such as #review-1 may be just a place on the page."""
    if one.key and other.key and one.key[0] == other.key[0] != "#":
        return one.key == other.key
    return None


def _same_author(one: Sighting, other: Sighting) -> bool:
    if not (one.user_id and other.user_id):
        return False
    return one.user_id in (other.user_id, other.name_id) or one.name_id == other.user_id


def _is_same(one: Sighting, other: Sighting) -> bool:
    if (by_key := _keys_agree(one, other)) is not None:
        return by_key
    if one.text != other.text or (one.user_id and other.user_id and not _same_author(one, other)):
        return False
    dates = one.date or "", other.date or ""
    return dates[0].startswith(dates[1]) or dates[1].startswith(dates[0])


def _is_edit(one: Sighting, other: Sighting) -> bool:
    if _keys_agree(one, other) is False or not _same_author(one, other):
        return False
    return bool(one.key and one.key == other.key) or bool(one.date and one.date == other.date)


def _is_cut(review: FoundReview, known: Sighting) -> bool:
    """Whether this is a list's excerpt of a text that is known in full."""
    text = review.text or ""
    return text.endswith(("…", "...")) and len(text.rstrip(".…").replace(" ", "")) < known.length


def _row(review: FoundReview, known: Sighting, text: str | None) -> dict[str, Any]:
    clock, utc_offset, precision, _ = review.date or (None, None, None, None)
    return {
        "review_id": known.review_id,
        "user_id": known.user_id,
        "venue_id": known.venue_id,
        "clock": clock,
        "utc_offset": utc_offset,
        "precision": precision and precision.value,
        "rating": review.rating,
        "text": text,
        "url": review.url,
        "name_only": known.user_id and known.user_id == known.name_id,
    }
