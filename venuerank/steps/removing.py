"""Takes reviews, venues, loads and sources out of the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from venuedata.errors import UserError
from venuerank.rejects import discard_rejects
from venuerank.serving.exports import write_current_lists
from venuerank.steps.importing import folder_key
from venuerank.steps.match import rematch
from venuerank.store import frames, schema
from venuerank.store.crawls import forget_pages
from venuerank.store.deleting import delete_events, delete_venues
from venuerank.store.merges import merged_with
from venuerank.store.removals import keep_out
from venuerank.store.state import write_state
from venuerank.workspace import Workspace

What = Literal["review", "venue", "load", "source"]

EXAMPLES = 5

_FACTS = (schema.venues, schema.reviews, schema.checkins)


@dataclass
class Preview:
    counts: dict[str, int] = field(default_factory=dict)  # by table
    examples: list[tuple[str, str | None]] = field(default_factory=list)  # an id, and its name or text
    edited: int = 0  # older rows that the loads changed, and that stay as changed


def preview_removal(workspace: Workspace, what: What, keys: Sequence[str]) -> Preview:
    with workspace.store.reading() as connection:
        chosen = _chosen(connection, what, _resolved(connection, what, keys))
        preview = Preview({table.name: _count(connection, table, where) for table, where in chosen.items()})
        shown = schema.venues if preview.counts.get("venues") else schema.reviews
        (key,) = shown.primary_key
        words = sa.select(key, shown.c.name if shown is schema.venues else shown.c.text)
        first = connection.execute(words.where(chosen[shown]).order_by(key).limit(EXAMPLES))
        preview.examples = [(id_, text) for id_, text in first]
        if what == "load":
            ids = list(map(int, keys))
            preview.edited = sum(
                _count(connection, table, table.c.changed_by.in_(ids) & ~chosen[table]) for table in _FACTS
            )
    return preview


def remove(workspace: Workspace, what: What, keys: Sequence[str]) -> None:
    """Reviews and venues stay out for good. A load or a source can be brought in again, read another way."""
    with workspace.store.writing() as connection:
        ids = _resolved(connection, what, keys)
        chosen = _chosen(connection, what, ids)
        for table in (schema.reviews, schema.checkins):
            if table in chosen:
                delete_events(connection, table, chosen[table])
        if schema.venues in chosen:
            delete_venues(connection, chosen[schema.venues])
        load_ids = []
        if what == "review" or what == "venue":
            keep_out(connection, what, ids)
        else:
            load_ids = _undo_loads(connection, what, ids)
        rematch(connection)
    discard_rejects(workspace, load_ids)
    write_current_lists(workspace)


def _resolved(connection: sa.Connection, what: What, keys: Sequence[str]) -> list[Any]:
    """The stored keys. A merged venue goes with all of its ids."""
    holders: dict[What, list[Any]] = {
        "review": [schema.reviews.c.review_id],
        "venue": [schema.venues.c.venue_id],
        "load": [sa.cast(schema.loads.c.load_id, sa.Text)],
        "source": [table.c.source for table in (schema.loads, *_FACTS)],
    }
    for key in keys:
        if not any(
            connection.scalar(sa.select(column).where(column == key).limit(1)) for column in holders[what]
        ):
            hint = (
                " `venuerank remove load` lists loads and their sources."
                if what in ("load", "source")
                else ""
            )
            raise UserError(f'There is no {what} "{key}".{hint}')
    if what == "venue":
        return [venue_id for key in keys for venue_id in merged_with(connection, key)]
    return list(map(int, keys)) if what == "load" else list(keys)


def _chosen(connection: sa.Connection, what: What, ids: list[Any]) -> dict[sa.Table, Any]:
    column = "source" if what == "source" else f"{what}_id"
    return {table: frames.among(connection, table.c[column], ids) for table in _FACTS if column in table.c}


def _count(connection: sa.Connection, table: sa.Table, where: Any) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table).where(where)).scalar_one()


def _undo_loads(connection: sa.Connection, what: What, ids: list[Any]) -> list[int]:
    """Makes crawls and folders read everything again. Loads stay listed, so that no number is reused."""
    loads = schema.loads
    chosen = (loads.c.load_id if what == "load" else loads.c.source).in_(ids)
    undone = connection.execute(sa.select(loads.c.load_id, loads.c.kind, loads.c.source).where(chosen)).all()
    connection.execute(loads.update().where(chosen).values(counts={"removed": 1}))
    for source in {load.source for load in undone if load.kind == "crawl"}:
        forget_pages(connection, source)
    for source in ids if what == "source" else ():
        write_state(connection, folder_key(source), "{}")
    return [load.load_id for load in undone]
