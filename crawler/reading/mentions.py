"""Joins a page's mentions of one venue, and tells which venue the page is about."""

from collections import Counter, defaultdict

from crawler.addresses import subject_of
from crawler.reading.context import Context
from crawler.reading.findings import FoundVenue
from crawler.reading.text import folded

_NAMESAKES = 50  # how many earlier venues of one name a mention is compared with


class PageVenues:
    """A page may give a venue in two syntaxes, again in each review, and once more through a recipe."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._venues: list[FoundVenue] = []
        self._by_name: defaultdict[str, list[FoundVenue]] = defaultdict(list)

    def add(self, venue: FoundVenue, *, about_subject: bool = False) -> None:
        """Where two mentions give the same field, the later one stands, except for the name."""
        name = folded(venue.fields.get("name"))
        namesakes = self._by_name[name][-_NAMESAKES:] if name else []
        same = next((other for other in namesakes if _agree(venue, other)), None)
        if same is None and (about_subject or not (name or venue.link)):
            same = self._subject()
        if same is not None:
            if "name" in same.fields:
                venue.fields.pop("name", None)
            same.fields |= venue.fields
            same.key, same.link = venue.key or same.key, venue.link or same.link
            same.street = same.street or venue.street
            same.reviews += venue.reviews
        elif name or venue.reviews:
            self._venues.append(venue)
            self._by_name[name].append(venue)

    def finished(self) -> list[FoundVenue]:
        links = Counter(venue.link for venue in self._venues)
        for venue in self._venues:
            venue.link = venue.link if links[venue.link] == 1 else None
        if subject := self._subject():
            subject.is_subject = True
        for venue in self._venues:
            page = venue.link or (self._context.first_page if venue.is_subject else None)
            if url := page or venue.fields.get("url") or self._context.first_page:
                venue.fields["url"] = url
        return self._venues

    def _subject(self) -> FoundVenue | None:
        """The venue that links to this page, else the only one that links nowhere, or has reviews."""
        here = [one for one in self._venues if one.link and subject_of(one.link) == self._context.subject]
        unlinked = [one for one in self._venues if not one.link]
        reviewed = [one for one in unlinked if one.reviews]
        alone = self._venues if len(self._venues) == 1 else []
        return next((some[0] for some in (here, unlinked, reviewed, alone) if len(some) == 1), None)


def _agree(one: FoundVenue, other: FoundVenue) -> bool:
    """Whether nothing shows two venues of one name to be different branches."""
    if one.key and other.key:
        return one.key == other.key
    streets = sorted((folded(one.street), folded(other.street)), key=len)
    if not streets[1].startswith(streets[0]):
        return False
    if one.link and other.link:
        return subject_of(one.link) == subject_of(other.link)
    return bool(streets[0]) or all(
        folded(str(one.fields[name])) == folded(str(other.fields[name]))
        for name in ("city", "phone", "lat")
        if name in one.fields and name in other.fields
    )
