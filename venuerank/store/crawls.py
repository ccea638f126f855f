"""The record of each crawl, and the state of each page that makes the next one incremental."""

import json
from dataclasses import dataclass
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Column, Double, LargeBinary, Table, Text

from crawler.pages import PageState
from venuerank.store import frames
from venuerank.store.schema import metadata
from venuerank.store.sightings import drop_orphaned_sightings

crawls = Table(
    "crawls",
    metadata,
    Column("source", Text, primary_key=True),
    Column("started", Double, primary_key=True),
    Column("plan", Text, nullable=False),  # names the start pages and settings; only like crawls compare
    Column("round_started", Double, nullable=False),
    Column("finished", Double),  # null while it runs, and for good if it was killed
    Column("complete", Boolean, nullable=False),  # it closed its round
    Column("counts", JSON, nullable=False),
    Column("skipped", JSON, nullable=False),
    Column("totals", JSON, nullable=False),
    Column("problem", Text),
)

pages = Table(
    "crawled_pages",
    metadata,
    Column("source", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("reading", Text, nullable=False),
    Column("checked", Double, nullable=False),
    Column("visited", Double, nullable=False),
    *(Column(name, Text) for name in ("etag", "last_modified", "sitemap_date")),
    Column("leads", LargeBinary, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("yields", "usual")),  # JSON
)


@dataclass(frozen=True)
class SourceHealth:
    """A source's last finished crawl. Times are seconds since 1970."""

    source: str
    last_crawl: float
    last_good: float | None
    counts: dict[str, int]
    skipped: dict[str, int]
    problem: str | None

    @property
    def broken(self) -> bool:
        return self.problem is not None


@dataclass(frozen=True)
class Crawl:
    source: str
    started: float
    plan: str
    round_started: float
    usual_totals: dict[str, int]  # of the last good round


def begin_crawl(connection: sa.Connection, source: str, plan: str, started: float) -> Crawl:
    """Joins the round that the last crawl left open, if it did."""
    alike = crawls.select().where(crawls.c.source == source, crawls.c.plan == plan)
    alike = alike.order_by(crawls.c.started.desc()).limit(1)
    last = connection.execute(alike).first()
    good = connection.execute(alike.where(crawls.c.complete, crawls.c.problem.is_(None))).first()
    round_started = last.round_started if last and not last.complete else started
    row = {"source": source, "started": started, "plan": plan, "round_started": round_started}
    connection.execute(crawls.insert().values(**row, complete=False, counts={}, skipped={}, totals={}))
    return Crawl(source, started, plan, round_started, good.totals if good else {})


def end_crawl(connection: sa.Connection, crawl: Crawl, **outcome: Any) -> None:
    """A crawl without a problem makes its pages' yields the usual ones."""
    this = (crawls.c.source == crawl.source) & (crawls.c.started == crawl.started)
    connection.execute(crawls.update().where(this).values(outcome))
    if outcome["problem"] is None:
        visited = pages.update().where(pages.c.source == crawl.source, pages.c.visited >= crawl.started)
        connection.execute(visited.where(pages.c.usual != pages.c.yields).values(usual=pages.c.yields))


def source_health(connection: sa.Connection) -> dict[str, SourceHealth]:
    """By the name of each source that has been crawled."""
    ended = crawls.c.finished.is_not(None)
    good = sa.func.max(sa.case((crawls.c.problem.is_(None), crawls.c.finished)))
    latest = sa.select(crawls.c.source, sa.func.max(crawls.c.started).label("started"), good.label("good"))
    last = latest.where(ended).group_by(crawls.c.source).subquery()
    same = (crawls.c.source == last.c.source) & (crawls.c.started == last.c.started)
    rows = connection.execute(sa.select(crawls, last.c.good).join(last, same).order_by(crawls.c.source))
    return {
        row.source: SourceHealth(row.source, row.finished, row.good, row.counts, row.skipped, row.problem)
        for row in rows
    }


def read_pages(connection: sa.Connection, source: str) -> dict[str, PageState]:
    rows = connection.execute(pages.select().where(pages.c.source == source))
    return {
        url: PageState(url, *fields, json.loads(yields), json.loads(usual))  # type: ignore[call-arg]
        for _, url, *fields, yields, usual in rows
    }


def write_pages(connection: sa.Connection, source: str, states: list[PageState]) -> None:
    urls = [state.url for state in states]
    connection.execute(
        pages.delete().where(pages.c.source == source, frames.among(connection, pages.c.url, urls))
    )
    rows = [
        {
            **vars(state),
            "source": source,
            "yields": json.dumps(state.yields),
            "usual": json.dumps(state.usual),
        }
        for state in states
    ]
    frames.insert(connection, pages, pl.DataFrame(rows, schema=frames.columns_of(pages)))


def drop_unvisited_pages(connection: sa.Connection, source: str, since: float) -> None:
    connection.execute(pages.delete().where(pages.c.source == source, pages.c.visited < since))


def forget_pages(connection: sa.Connection, source: str) -> None:
    """Makes the next crawl read every page again. Call it after deleting what a crawl stored."""
    connection.execute(pages.delete().where(pages.c.source == source))
    drop_orphaned_sightings(connection, source)
