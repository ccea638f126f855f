"""Keeps the aliases in line with the stored venues and the operator's decisions."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations, product
from typing import Any

import sqlalchemy as sa

from crawler.matching.linking import match_venues
from venuedata.errors import UserError
from venuerank.steps.recording import recorded
from venuerank.store import frames, schema
from venuerank.store.merges import decide, merged_with, read_decisions, write_aliases
from venuerank.store.snapshots import read_aliases
from venuerank.workspace import Workspace

COMPARED = ["venue_id", "source", "name", "lat", "lon", "address", "city", "phone"]


def match(workspace: Workspace, day: date) -> dict[str, Any]:
    with recorded(workspace, "match", day) as counts, workspace.store.writing() as connection:
        counts.update(rematch(connection))
    return counts


def rematch(connection: sa.Connection) -> dict[str, int]:
    """Matches from scratch, so that the result depends on the facts and not on their order."""
    before, same = read_aliases(connection), read_decisions(connection, same=True)
    table = schema.venues
    described = sa.select(table.c.source).where(table.c.listed).distinct()
    several_sources = len(connection.execute(described.limit(2)).all()) > 1
    decided = frames.among(connection, table.c.venue_id, {venue_id for pair in same for venue_id in pair})
    query = sa.select(*(table.c[name] for name in COMPARED))
    venues = frames.read(connection, query.where(table.c.listed | decided if several_sources else decided))
    after = write_aliases(connection, match_venues(venues, same, read_decisions(connection, same=False)))
    return {
        "aliases": len(after),
        "merged": len(after.items() - before.items()),
        "parted": len(before.keys() - after.keys()),
    }


def force_merge(workspace: Workspace, venue_ids: Sequence[str]) -> list[str]:
    """Makes one venue of these and of all that are merged with them. Returns its ids, the survivor first."""
    with workspace.store.writing() as connection:
        _require(connection, venue_ids)
        members = list(dict.fromkeys(member for one in venue_ids for member in merged_with(connection, one)))
        decide(connection, combinations(members, 2), same=True)
        rematch(connection)
        return merged_with(connection, members[0])


def undo_merge(workspace: Workspace, venue_ids: Sequence[str]) -> list[str]:
    """Takes each alias out of its venue for good; a surviving id, given alone, loses all its aliases.

    Ids that are given together are kept apart even if they are not merged yet. Returns the ids set free.
    """
    with workspace.store.writing() as connection:
        _require(connection, venue_ids)
        groups = {one: merged_with(connection, one) for one in venue_ids}
        if len(venue_ids) == 1 and groups[venue_ids[0]][0] == venue_ids[0]:
            groups = dict.fromkeys(groups[venue_ids[0]][1:], groups[venue_ids[0]])
            if not groups:
                raise UserError(f'"{venue_ids[0]}" is not merged with any venue.')
        freed = [one for one, group in groups.items() if one != group[0]]
        pairs = [pair for one in freed for pair in product([one], groups[one])]
        decide(connection, [*pairs, *combinations(venue_ids, 2)], same=False)
        rematch(connection)
    return freed


def _require(connection: sa.Connection, venue_ids: Sequence[str]) -> None:
    key = schema.venues.c.venue_id
    stored = set(connection.scalars(sa.select(key).where(frames.among(connection, key, venue_ids))))
    if unknown := [one for one in venue_ids if one not in stored]:
        raise UserError(f'There is no venue "{unknown[0]}".')
