"""Prepares a home for the demo, with the town's sites as its sources."""

import json
import logging
import os
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from urllib.parse import urlsplit

from crawler.options import Site
from venuedata.errors import UserError
from venuerank.demo.sites import serving, site_pages, templates
from venuerank.demo.town import SITES, Town, generate_town
from venuerank.settings_file import write_settings
from venuerank.store.snapshots import count_facts
from venuerank.store.state import read_state, write_state
from venuerank.workspace import SETTINGS_FILE, Workspace

OWN_HOME = "venuerank-demo"
SETTINGS = '[web]\ntiles = "" # Larkhaven is on no map\n'

log = logging.getLogger(__name__)


@contextmanager
def demo_workspace() -> Iterator[tuple[Workspace, Town]]:
    """A second demo in the same home serves the same town at the same addresses, and so adds nothing."""
    workspace = _open()
    earlier = _earlier_demo(workspace)
    if not (workspace.home / SETTINGS_FILE).exists():
        write_settings(workspace.home / SETTINGS_FILE, SETTINGS)
        workspace = _open()
    last_day = date.fromisoformat(earlier["day"]) if earlier else workspace.today() - timedelta(2)
    town = generate_town(last_day)
    with ExitStack() as stack:
        ports = {site: urlsplit(earlier[site]).port if earlier else 0 for site in SITES}
        addresses = {
            site: stack.enter_context(serving(site_pages(town, site), port or 0))
            for site, port in ports.items()
        }
        with workspace.store.writing() as connection:
            write_state(connection, "demo", json.dumps({"day": str(last_day), **addresses}))
        log.info(
            "Larkhaven is a fictional town. Its review sites are at %s", " and ".join(addresses.values())
        )
        sources = tomllib.loads(templates.get_template("sources.toml").render(addresses))["sources"]
        settings = workspace.settings.model_copy(update={"sources": [Site(**source) for source in sources]})
        yield replace(workspace, settings=settings), town


def _open() -> Workspace:
    if os.environ.get("VENUERANK_HOME"):
        return Workspace.open()
    return replace(Workspace.open(OWN_HOME), database_url=None)


def _earlier_demo(workspace: Workspace) -> dict[str, Any]:
    with workspace.store.reading() as connection:
        earlier = read_state(connection, "demo")
        if earlier is None and any(count_facts(connection).values()):
            raise UserError(
                f"{workspace.home} holds real data, which the demo's fictional town would mix with. "
                "Unset VENUERANK_HOME, or point it at an empty folder."
            )
    return json.loads(earlier or "{}")
