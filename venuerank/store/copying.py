"""Copies a whole store into another, whichever database each is on."""

import sqlalchemy as sa

from venuedata.progress import Progress
from venuerank.store import frames
from venuerank.store.catalog import all_tables


def copy_store(source: sa.Connection, target: sa.Connection) -> None:
    """Replaces every row of the target with the source's, in bounded memory."""
    for table in all_tables().sorted_tables:
        target.execute(table.delete())
        progress = Progress(f"Copying {table.name}")
        columns = (sa.cast(c, sa.Text).label(c.name) if isinstance(c.type, sa.JSON) else c for c in table.c)
        for rows in frames.batches(source, sa.select(*columns)):
            frames.insert(target, table, rows)
            progress.advance(rows.height)
