"""The Python interface, which the command line and the API are built on."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from recommender.model import Model
from recommender.parameters import ParameterError, parse_count, parse_day, parse_query, parse_text
from recommender.ranking.ranker import OVERALL
from venuerank.results import Explanation, NotFound, Overview, Page, Recommendations, Venue, VenueDetails
from venuerank.serving import answers, browsing, details, explaining
from venuerank.serving.served import Served
from venuerank.serving.shelf import Shelf
from venuerank.store.releases import published_days
from venuerank.workspace import Workspace

Day = date | str | None

MAX_OFFSET = 10**9


class Guide:
    """Answers from a home's releases. One guide serves any number of threads and follows new releases.

    Every argument takes its Python value, or text as the command line takes it; a blank is absent.
    A bad one raises `ParameterError`, and an unknown venue, list or day raises `NotFound`.
    """

    def __init__(self, home: Workspace | str | Path | None = None) -> None:
        """The given home, else `$VENUERANK_HOME`, else `./venuerank-home`."""
        self.workspace = home if isinstance(home, Workspace) else Workspace.open(home)
        self._shelf = Shelf(self.workspace)

    def recommend(
        self,
        user: str | int | None = None,
        *,
        at: datetime | str | None = None,
        near: Sequence[float] | str | None = None,
        within: float | str | None = None,
        query: str | None = None,
        category: str | None = None,
        recent: Sequence[str] | str | None = None,
        revisits: bool | str | None = False,
        k: int | str | None = 10,
        day: Day = None,
        model: str | None = None,
    ) -> Recommendations:
        """Ranked venues with reasons. `near` is latitude and longitude, and `within` is in km."""
        zone = self.workspace.settings.zone
        asked = parse_query(zone, user, at, near, within, query, category, recent, revisits, k)
        name, day = answers.parse_model(model), parse_day("day", day)
        with self._reading(day) as (connection, served):
            return answers.recommend(connection, served, asked, name, live=day is None)

    def recommend_file(
        self, path: str | Path, *, day: Day = None, model: str | None = None, **defaults: Any
    ) -> Iterator[pl.DataFrame]:
        """`query_id, rank, venue_id, score` for each row of a batch file, in frames of bounded size.

        `defaults` are options of `recommend`, for the cells that are blank.
        """
        from venuerank.serving import batch  # a single query does not wait for the file readers

        name, day = answers.parse_model(model), parse_day("day", day)
        queries = batch.read_batch(Path(path), self.workspace.settings.zone, defaults)
        return batch.ranked_frames(self.served(day), queries.items(), len(queries), name, live=day is None)

    def explain(
        self, venue_id: str, *, since: Day = None, day: Day = None, model: str | None = None, **options: Any
    ) -> Explanation:
        """Why a venue, given by id or name, ranks where it does: overall, or under `recommend`'s options.

        It is compared with `since`, by default the published day before.
        """
        asked = parse_query(self.workspace.settings.zone, **options)
        name, day, since = answers.parse_model(model), parse_day("day", day), parse_day("since", since)
        with self._reading(day) as (connection, served):
            venue, today = explaining.meant(served, _required("venue_id", venue_id)), served.release.day
            if since is not None and since >= today:
                raise ParameterError("since", f"must be before {today}, the day that is explained")
            since = since or next((other for other in published_days(connection) if other < today), None)
            earlier = None if since is None else self._shelf.served(connection, since)
            return explaining.explain(
                connection, served, venue, asked, name, earlier=earlier, live=day is None
            )

    def venue(self, venue_id: str, day: Day = None) -> VenueDetails:
        with self._reading(day) as (connection, served):
            return details.details(connection, served, _shown(served, venue_id))

    def similar(self, venue_id: str, k: int | str | None = 10, day: Day = None) -> tuple[Venue, ...]:
        """The venues in the same town that are most like this one."""
        k, served = parse_count("k", k, default=10), self.served(day)
        return details.similar(served, _shown(served, venue_id), k)

    def search(self, text: str | None, k: int | str | None = 10, day: Day = None) -> tuple[Venue, ...]:
        """By id, name, address, category or tag, whatever the letter case and accents."""
        words, k = parse_text("text", text) or "", parse_count("k", k, default=10)
        return browsing.search(self.served(day), words, k)

    def ranking(
        self, name: str = OVERALL, day: Day = None, offset: int | str | None = 0, limit: int | str | None = 50
    ) -> Page:
        """A page of a published list."""
        offset = parse_count("offset", offset, default=0, low=0, high=MAX_OFFSET)
        name, limit = parse_text("list", name) or OVERALL, parse_count("limit", limit, default=50)
        return browsing.page(self.served(day), name, offset, limit)

    def overview(self, day: Day = None) -> Overview:
        return browsing.overview(self.served(day))

    def open_now(
        self, venue_ids: Iterable[str], day: Day = None
    ) -> dict[str, tuple[bool | None, str | None]]:
        """For each venue, whether it is open, or None where that is not known, and until when."""
        return browsing.open_at(self.served(day), venue_ids, int(time.time()))

    def days(self) -> tuple[date, ...]:
        """The published days, the latest first."""
        with self.workspace.store.reading() as connection:
            return tuple(published_days(connection))

    def model(self, day: Day = None) -> Model:
        return self.served(day).model()

    def served(self, day: Day = None) -> Served:
        with self._reading(day) as (_, served):
            return served

    @contextmanager
    def _reading(self, day: Day) -> Iterator[tuple[sa.Connection, Served]]:
        day = parse_day("day", day)
        with self.workspace.store.reading() as connection:
            yield connection, self._shelf.served(connection, day)


def _required(name: str, value: str) -> str:
    if (text := parse_text(name, value)) is None:
        raise ParameterError(name, "is blank")
    return text


def _shown(served: Served, venue_id: str) -> int:
    venue = served.find(_required("venue_id", venue_id))
    if served.concealed[venue]:
        raise NotFound(f'The venue "{venue_id}" is not published.')
    return venue
