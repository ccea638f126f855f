"""The JSON routes."""

from datetime import date
from typing import Annotated, Any

import anyio.to_thread
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from recommender.parameters import MAX_K, parse_text
from venuerank.results import Explanation, Overview, Page, Recommendations, Venue, VenueDetails
from venuerank.web.access import Role, needs, require
from venuerank.web.asking import WISH_PARAMETERS, Occasion, OnDay, TheGuide, described, read_wish
from venuerank.web.events import Events, Stored, store_events
from venuerank.web.problems import Problem
from venuerank.web.signals import SignalPage, signal_page

REFUSALS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "Refused"}}

router = APIRouter(prefix="/api", dependencies=[needs(Role.PUBLIC, "use the API")], responses=REFUSALS)


class Search(OnDay):
    q: str = described("Part of a name, id, address, category or tag.", ...)
    k: int = described(f"How many venues, from 1 to {MAX_K:,}.", 10)


class Paging(OnDay):
    offset: int = described("How many to skip.", 0)
    limit: int = described(f"How many to give, from 1 to {MAX_K:,}.", 50)


class SignalFilter(Paging):
    day: str | None = described("Only signals up to the end of this day, as `2026-03-31`.")
    venue: str | None = described("Only those about this venue or its reviews.")
    rule: str | None = described("Only those of this rule, such as `campaign` or `trending`.")


class Comparison(Occasion):
    since: str | None = described("The day to compare with. Without it, the published day before.")


@router.get("/recommendations", tags=["Ranking"], openapi_extra={"parameters": WISH_PARAMETERS})
async def recommendations(request: Request) -> Recommendations:
    """Ranked venues with reasons, for a user, time, place and occasion. Every parameter is optional."""
    wish = read_wish(request)
    if wish.user:
        require(request, Role.READER, "read a user's list")
    if wish.model:  # fitting one on first use takes minutes of the server's time
        require(request, Role.READER, "choose the model")
    return await run_in_threadpool(request.app.state.guide.recommend, **vars(wish))


@router.get(
    "/explanations/{venue_id:path}", tags=["Ranking"], dependencies=[needs(Role.READER, "read explanations")]
)
def explanation(guide: TheGuide, venue_id: str, comparison: Annotated[Comparison, Query()]) -> Explanation:
    """Why a venue ranks where it does, or was left out. Not for the public token."""
    return guide.explain(venue_id, **vars(comparison))


@router.get("/venues", tags=["Venues"])
def search_venues(guide: TheGuide, search: Annotated[Search, Query()]) -> tuple[Venue, ...]:
    """The best matches first."""
    return guide.search(parse_text("q", search.q), search.k, search.day)


@router.get("/venues/{venue_id:path}", tags=["Venues"])
def venue(guide: TheGuide, venue_id: str, on: Annotated[OnDay, Query()]) -> VenueDetails:
    """A venue with its aspects, themes, similar venues, and its rating and rank over time."""
    return guide.venue(venue_id, on.day)


@router.get("/days", tags=["Published lists"])
def days(guide: TheGuide) -> tuple[date, ...]:
    """The published days, newest first."""
    return guide.days()


@router.get("/lists", tags=["Published lists"])
def lists(guide: TheGuide, on: Annotated[OnDay, Query()]) -> Overview:
    """The names and sizes of a day's lists, its categories and the bounds of its map."""
    return guide.overview(on.day)


@router.get("/lists/{name:path}", tags=["Published lists"])
def published_list(guide: TheGuide, name: str, paging: Annotated[Paging, Query()]) -> Page:
    """A page of `overall`, `trending`, `category:NAME`, `context:NAME` or `city:NAME`."""
    return guide.ranking(name, **vars(paging))


@router.get("/signals", tags=["Events"], dependencies=[needs(Role.READER, "read signals")])
def signals(guide: TheGuide, wanted: Annotated[SignalFilter, Query()]) -> SignalPage:
    """What the event rules found, with their evidence, the newest first. Not for the public token."""
    return signal_page(guide.workspace, **vars(wanted))


@router.post("/events", tags=["Events"], dependencies=[needs(Role.EDITOR, "post events")])
async def post_events(request: Request, events: Events) -> Stored:
    """Stores check-ins and reviews, all or none. Their users' next recommendations reflect them.

    Sending an event again, in any batch, changes nothing. The answer counts the new `checkins` and `reviews`,
    the events `updated` or `unchanged`, and those `kept_out` by an erasure or a removal.
    """
    # Posts that wait for the store's one writer must not take the threads that readers need.
    state = request.app.state
    return await anyio.to_thread.run_sync(store_events, state.workspace, events, limiter=state.writer)
