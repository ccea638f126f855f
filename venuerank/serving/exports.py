"""A release's lists as tables: for `export rankings`, and at a fixed path for other programs."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from crawler.files.spreadsheets import write_csv
from recommender.query import Query
from recommender.ranking.options import PublishOptions
from recommender.ranking.ranker import PERSONAL
from venuedata.progress import Progress
from venuedata.tables import conform
from venuerank.atomic import UNFINISHED, atomically, discard
from venuerank.engines import engine_of
from venuerank.engines.luggage import Luggage
from venuerank.releases import release_folder
from venuerank.results import NotPublished
from venuerank.serving.batch import ranked_frames
from venuerank.serving.cards import SCORE_DIGITS
from venuerank.serving.contents import Contents
from venuerank.serving.served import Served
from venuerank.serving.shelf import Shelf
from venuerank.store.live import stored_venue_ids
from venuerank.store.releases import Release
from venuerank.store.snapshots import read_aliases
from venuerank.workspace import Workspace

CURRENT_LISTS = "rankings.csv"
USERS_AT_ONCE = 500
RANKINGS = {
    "day": pl.Date,
    "list": pl.String,
    "user_id": pl.String,
    "rank": pl.Int64,
    "venue_id": pl.String,
    "score": pl.Float64,
}


def ranking_frames(workspace: Workspace, day: date | None, personal: bool) -> Iterator[pl.DataFrame]:
    """The shared lists, then, if asked for, each user's own, in frames of bounded size."""
    served = _served(workspace, day)
    own = _personal(served) if personal else ()  # a deleted model is found out before anything is written
    yield conform(_shared(served), RANKINGS)
    yield from own


def write_current_lists(workspace: Workspace) -> None:
    """Brings the fixed path in line with the current release, hidden venues and removals."""
    path = workspace.home / CURRENT_LISTS
    with workspace.lock("current-lists"):
        for leftover in list(workspace.home.glob(f"{UNFINISHED}*-{CURRENT_LISTS}")):
            discard(leftover)
        try:
            lists = _shared(_served(workspace, None))
        except NotPublished:
            discard(path)
            return
        with atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            write_csv(lists, file)


def _served(workspace: Workspace, day: date | None) -> Served:
    with workspace.store.reading() as connection:
        return Shelf(workspace).served(connection, day)


def _shared(served: Served) -> pl.DataFrame:
    lists = served.listed
    venues = served.catalog.venues.select("venue_id", "name")[lists["venue"]]
    day = pl.lit(served.release.day).alias("day")
    return lists.hstack(venues).select(
        day, "list", "rank", "venue_id", "name", pl.col("score").round(SCORE_DIGITS)
    )


def _personal(served: Served) -> Iterator[pl.DataFrame]:
    workspace, release = served.contents.workspace, served.release
    users = pl.DataFrame({"user_id": list(served.model().history.user_numbers)}, {"user_id": pl.String})
    luggage = Luggage(workspace, (release_folder(workspace, release.number),))
    options, progress = served.options, Progress("Users ranked", users.height)

    def rank(part: pl.DataFrame) -> pl.DataFrame:
        queries = ((user, Query(user)) for user in part["user_id"])
        opened = luggage.keep(lambda there: _opened(there, release, options))
        rows = pl.concat(ranked_frames(opened, queries, part.height, None, live=False))
        return conform(
            rows.with_columns(day=release.day, list=pl.lit(PERSONAL), user_id="query_id"), RANKINGS
        )

    def counted(rows: pl.DataFrame) -> pl.DataFrame:
        progress.advance(rows["user_id"].n_unique())
        return rows

    return map(counted, engine_of(workspace)(rank, users, USERS_AT_ONCE, RANKINGS))


def _opened(workspace: Workspace, release: Release, options: PublishOptions) -> Served:
    with workspace.store.reading() as connection:
        return Served(
            Contents(workspace, release), options, read_aliases(connection), stored_venue_ids(connection)
        )
