"""A crawled venue is known by marks: the site's id, its page, its name and its street.

Sites show a venue in lists, on its own page and on each page of its reviews, with other details each time.
Every mention leaves its marks, and one mark in common makes a later mention the same venue.
"""

import re
from hashlib import blake2b

from crawler.addresses import path_of, subject_of
from crawler.reading.findings import Findings, FoundVenue
from crawler.reading.text import folded


def digest(*parts: object) -> str:
    """Stored ids and marks depend on this spelling: it must never change."""
    return blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).hexdigest()


class VenueDirectory:
    """`marks` gives the venue id of each mark. Those in `new_marks` are yet to be stored."""

    def __init__(self, source: str, marks: dict[str, str]) -> None:
        self.source = source
        self.marks = marks
        self.new_marks: dict[str, str] = {}
        self._keyed = {venue_id for mark, venue_id in marks.items() if mark.startswith("#")}

    def identify(self, venue: FoundVenue, page: Findings) -> str | None:
        """None for a mention without a name that fits no known venue."""
        sought, left = _marks(venue, page.url)
        if page.former_url and venue.is_subject and not venue.street:  # the site moved its pages
            sought.append(digest("named", subject_of(page.former_url), folded(venue.fields.get("name"))))
        own = f"#{digest(venue.key)}" if venue.key else None
        known = (self.marks[mark] for mark in sought if mark in self.marks)
        # Two venues that the site gives different ids are different, however alike.
        venue_id = self.marks.get(own or "") or next(
            (v for v in known if not own or v not in self._keyed), None
        )
        if venue_id is None:
            if "name" not in venue.fields:
                return None
            slug = "-".join(re.findall(r"\w+", venue.fields["name"].casefold().replace("'", "")))[:40]
            venue_id = f"{self.source}:{slug.strip('-') or 'venue'}-{(own or sought[0])[-10:]}"
        if own:
            self._keyed.add(venue_id)
        for mark in filter(None, (own, *sought, *left)):
            if mark not in self.marks:
                self.marks[mark] = self.new_marks[mark] = venue_id
        return venue_id


def _marks(venue: FoundVenue, page: str) -> tuple[list[str], list[str]]:
    """The marks to look for, the surest first, and those that are only left for other mentions to find."""
    fields = venue.fields
    name = folded(fields.get("name"))
    home = venue.link or (page if venue.is_subject else None)
    if not name:
        return [] if home is None else [digest("about", subject_of(home))], []
    city = folded(fields.get("city"))
    place = folded(venue.street) or (f"{fields['lat']:.4f} {fields['lon']:.4f}" if "lat" in fields else "")
    placed = [digest("place", name, place, city)] if place else []
    if home is None:
        return placed or [digest("listed", subject_of(page), name, city, fields.get("phone"))], []
    exact, subject = path_of(home).rstrip("/"), subject_of(home)
    left = [digest("about", subject)]
    # A renamed venue keeps its page and street. But page 2 of a list holds another venue each day.
    renamed = [digest("page", exact, place)] if exact == subject and exact else []
    linked = [digest("link", exact)] if venue.link else []
    named = [digest("named", exact if place else subject, name)]
    if place and not exact:  # a home page or a file, which may show any branch of a chain
        return placed, left + named
    return linked + named + placed + renamed, left
