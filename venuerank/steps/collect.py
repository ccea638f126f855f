"""Brings in what is new at each source."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from threading import Event
from typing import Any

from crawler.options import Site
from venuedata.errors import UserError
from venuerank.steps.crawl import crawl_site
from venuerank.steps.importing import import_folder
from venuerank.steps.recording import describe, recorded
from venuerank.steps.trouble import report_broken_source
from venuerank.workspace import Workspace

SOURCES_AT_ONCE = 8

log = logging.getLogger(__name__)


def collect(workspace: Workspace, day: date, name: str, interrupt: Event | None = None) -> dict[str, Any]:
    """Crawls or imports the source with this name."""
    source = next((source for source in workspace.settings.sources if source.name == name), None)
    if source is None:
        raise UserError(f'venuerank.toml has no source named "{name}".')
    with recorded(workspace, f"collect {name}", day) as counts:
        if isinstance(source, Site):
            counts |= crawl_site(workspace, source, interrupt=interrupt)
        else:
            counts |= import_folder(workspace, source)
    return counts


def collect_sources(workspace: Workspace, day: date, names: list[str]) -> dict[str, str]:
    """Collects side by side. One failing source stops no other; returns why each failed."""
    _ = workspace.store  # opened once, before the threads share it
    failures: dict[str, str] = {}
    interrupt = Event()  # Ctrl-C reaches only the main thread

    def attempt(name: str) -> None:
        try:
            collect(workspace, day, name, interrupt)
        except Exception as error:
            report_broken_source(workspace, name, day, error)
            failures[name] = describe(error)

    with ThreadPoolExecutor(SOURCES_AT_ONCE) as pool:
        try:
            list(pool.map(attempt, names))
        finally:
            interrupt.set()
    return failures


def raise_failures(failures: dict[str, str]) -> None:
    if failures:
        raise UserError(
            "; ".join(f"the source {name} failed: {why}" for name, why in sorted(failures.items()))
        )
