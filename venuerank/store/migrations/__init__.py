"""Alembic migrations. Each file in `versions/` is named `NNNN_what.py`, and NNNN is its revision."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from venuedata.errors import UserError

if TYPE_CHECKING:
    from venuerank.store.database import Store

FOLDER = Path(__file__).parent
REVISIONS = sorted(file.name[:4] for file in (FOLDER / "versions").glob("[0-9]*.py"))


def stored_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("venuerank_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM venuerank_version"))


def migrate(store: Store) -> None:
    """Upgrades the store in one transaction. Alembic is slow to import, so a current store skips it."""
    with store.reading() as connection:
        revision = stored_revision(connection)
    if revision == REVISIONS[-1]:
        return
    if revision is not None and revision not in REVISIONS:
        raise UserError(
            f"The store at {store.name} has format {revision}, from a newer venuerank; "
            f"this one reads up to {REVISIONS[-1]}. Upgrade venuerank."
        )
    from alembic import command, config

    with store.writing() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(settings, "head")
