"""`crawl` and `inspect`."""

import json
import logging
import math
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from venuedata.errors import UserError
from venuerank.cli.terminal import inert

if TYPE_CHECKING:
    from crawler.options import Site
    from venuerank.workspace import Workspace

log = logging.getLogger(__name__)

_private = click.option("--private", is_flag=True, help="Let the URL's host resolve to a private address.")


@click.command()
@click.argument("url", required=False)
@click.option("--delay", type=click.FloatRange(0), metavar="SECONDS", help="Between requests to a host.")
@click.option("--source", metavar="NAME", help="Only this source; with a URL, the name to store it under.")
@click.option("--accept", is_flag=True, help="Take what the pages yield now as usual, after a real change.")
@_private
def crawl(url: str | None, delay: float | None, source: str | None, accept: bool, private: bool) -> None:
    """Crawl the configured sites, or the site at URL.

    A URL may be a page or a sitemap, and needs no settings. One on a configured source's host is read
    with that source's recipe and stored under its name.

    \b
    venuerank crawl https://reviews.example.com/
    venuerank crawl --source eats --delay 5
    """
    from venuerank.steps.crawl import crawl_site
    from venuerank.steps.match import rematch
    from venuerank.store.crawls import source_health
    from venuerank.workspace import Workspace

    if delay is not None and not math.isfinite(delay):
        raise UserError("--delay must be a number of seconds.")
    workspace = Workspace.open()
    sites = [_site_at(workspace, url, source, private)] if url else _configured(workspace, source)
    sites = sites if delay is None else [site.model_copy(update={"delay": delay}) for site in sites]
    if accept and len(sites) > 1:
        raise UserError("--accept is for one source: name it with --source.")
    started = time.time()
    try:
        if url or accept:
            crawl_site(workspace, sites[0], accept=accept)
        else:
            _collect(workspace, sites)
    finally:
        with workspace.store.writing() as connection:
            rematch(connection)
            health = source_health(connection)
        for site in sites:
            if (last := health.get(site.name)) and last.last_crawl >= started:
                _print_crawl(site.name, last.counts, last.skipped)


@click.command()
@click.argument("place", metavar="FILE_OR_URL")
@click.option("--source", metavar="NAME", help="Read the page with this configured source's recipe.")
@_private
def inspect(place: str, source: str | None, private: bool) -> None:
    """Print the venues and reviews that a page yields, storing nothing.

    For a site without schema.org markup, save a page, write a [sources.recipe] in venuerank.toml, and
    try it here until it gives what you want.

    \b
    venuerank inspect https://reviews.example.com/joes-diner
    venuerank inspect saved-page.html --source eats
    """
    from venuerank.inspecting import inspect_page
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    site = _configured(workspace, source)[0] if source else None
    if "://" in place:
        found, skipped = inspect_page(workspace, place, _site_at(workspace, place, source, private))
    else:
        found, skipped = inspect_page(workspace, Path(place), site)
    text = json.dumps(found, indent=2, ensure_ascii=False)
    click.echo("".join(c if c == "\n" or inert(c) == c else json.dumps(c)[1:-1] for c in text))
    if skipped:
        log.warning("Skipped: %s", _by_reason(skipped))
    if not found["venues"]:
        log.info("The page yields no venue. A recipe can read a site that has no markup.")


def _collect(workspace: "Workspace", sites: list["Site"]) -> None:
    """As the daily run does: side by side, recorded, and with an alert for a broken source."""
    from venuerank.steps.collect import collect_sources, raise_failures

    workspace.settings = workspace.settings.model_copy(update={"sources": sites})
    raise_failures(collect_sources(workspace, workspace.today(), [site.name for site in sites]))


def _configured(workspace: "Workspace", name: str | None) -> list["Site"]:
    from crawler.options import Site

    sites = [one for one in workspace.settings.sources if isinstance(one, Site) and name in (None, one.name)]
    if not sites and name:
        raise UserError(f'venuerank.toml has no site named "{name}".')
    if not sites:
        raise UserError("No site is configured. Give a URL, or add [[sources]] to venuerank.toml.")
    return sites


def _site_at(workspace: "Workspace", address: str, name: str | None, private: bool) -> "Site":
    """The configured site with that name or host, else a new one, started at this address."""
    from pydantic import ValidationError

    from crawler.addresses import host_of, resolve
    from crawler.options import Site
    from crawler.scope import Scope

    if (url := resolve("", address) if "://" in address else None) is None:
        raise UserError("The URL must start with http:// or https://, name a host and hold no login.")
    for site in workspace.settings.sources:
        if isinstance(site, Site) and (site.name == name if name else Scope(site).owns(url)):
            start: dict[str, Any] = {"urls": [url], "sitemap": None, "hosts": sorted(Scope(site).hosts)}
            return site.model_copy(update={**start, "private": private or site.private})
    try:
        own_name = re.sub(r"[^\w.]+", "-", host_of(url)).strip("-")[:80]
        return Site(name=name or own_name, urls=[url], private=private)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(
            f"The source's {fault['loc'][0]} {fault['msg'].removeprefix('Value error, ')}."
        ) from None


def _print_crawl(name: str, counts: dict[str, int], skipped: dict[str, int]) -> None:
    click.echo(
        "{name}: {pages:,} pages read, {unchanged:,} unchanged; {venues:,} new venues, "
        "{reviews:,} new reviews, {reviews_updated:,} edited".format(name=name, **counts)
    )
    if skipped:
        click.echo(f"  skipped: {_by_reason(skipped)}")


def _by_reason(skipped: dict[str, int]) -> str:
    return ", ".join(f"{reason} {count:,}" for reason, count in skipped.items())


COMMANDS = [crawl, inspect]
