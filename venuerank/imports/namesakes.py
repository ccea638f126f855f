"""Finds the stored venue that an event means, where it gives a name and no id."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from crawler.files.naming import slug
from crawler.matching.comparing import Place, compare_places, same_city
from crawler.matching.listings import Listing, listing
from venuerank.store import schema


class Namesakes:
    """Looks among the venues whose ids start with `prefix`."""

    def __init__(self, connection: sa.Connection, prefix: str, aliases: dict[str, str]) -> None:
        self._connection = connection
        self._prefix = prefix
        self._aliases = aliases

    def of(self, venue: Mapping[str, Any]) -> set[str]:
        """The ids that the venue may have in the store. A name that spells an id counts as that id."""
        given = listing(venue)
        stored = self._by_name.get(slug(venue["name"] or ""), {})
        if given.venue_id in stored:
            return {given.venue_id}
        ids = [venue_id for venue_id, other in stored.items() if _may_be(given, listing(other))]
        # Of a merged venue, always the same member: an event without an id is known by its venue's.
        return set({self._aliases.get(one, one): one for one in sorted(ids, reverse=True)}.values())

    @cached_property
    def _by_name(self) -> dict[str, dict[str, Any]]:
        venues = schema.venues.c
        own = venues.venue_id.startswith(self._prefix, autoescape=True)
        query = sa.select(venues.venue_id, venues.name, venues.lat, venues.lon, venues.address, venues.city)
        by_name: dict[str, dict[str, Any]] = defaultdict(dict)
        for venue in self._connection.execute(query.where(own)).mappings():
            for name in filter(None, (venue["name"], venue["venue_id"].removeprefix(self._prefix))):
                by_name[slug(name)][venue["venue_id"]] = venue
        return by_name


def _may_be(given: Listing, stored: Listing) -> bool:
    if given.position or given.address:
        return compare_places(given, stored) is Place.SAME
    return same_city(given, stored) is not False
