"""The pages that show a list of venues beside a map: Explore, a published list, and a search."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Request, Response

from recommender.parameters import MAX_K, ParameterError, parse_count, parse_text
from recommender.query import Query
from venuerank.guide import Guide
from venuerank.results import Overview, Venue
from venuerank.store.users import some_regulars
from venuerank.web.access import Role, needs
from venuerank.web.asking import TheGuide, Wish
from venuerank.web.rendering import address, render

PAGE_SIZE = 20
SEARCH_RESULTS = 50
SUGGESTED_USERS = 12
SUGGESTED_CONTEXTS = 5
BACKDROP_VENUES = 400

router = APIRouter(dependencies=[needs(Role.READER, "see these pages")])


@router.get("/")
def explore(request: Request, guide: TheGuide) -> Response:
    asked = {name: request.query_params.get(name, "").strip() for name in Wish.model_fields}
    overview = guide.overview(asked["day"])
    found, fault = None, None
    try:
        found = guide.recommend(**asked)
    except ParameterError as error:
        fault = error
    venues = found.venues if found else ()
    is_full = found is not None and len(venues) == parse_count("k", asked["k"], Query.k)
    with guide.workspace.store.reading() as connection:
        users = some_regulars(connection, SUGGESTED_USERS)
    return render(
        request,
        "explore.html",
        422 if fault else 200,
        asked=asked,
        found=found,
        fault=fault,
        more=min(2 * len(venues), MAX_K) if is_full and len(venues) < MAX_K else None,
        contexts=_commonest_contexts(overview),
        overview=overview,
        days=guide.days(),
        users=users,
        open_now={} if asked["at"] else open_now(guide, venues, asked["day"]),
        map=map_of(request, guide, overview, venues, asked["day"]),
    )


@router.get("/lists")
@router.get("/lists/{name:path}")
def published_list(
    request: Request, guide: TheGuide, name: str = "overall", day: str = "", offset: int = 0
) -> Response:
    page = guide.ranking(name, day, offset, PAGE_SIZE)
    overview = guide.overview(day)
    return render(
        request,
        "list.html",
        page=page,
        size=PAGE_SIZE,
        day=day,
        days=guide.days(),
        overview=overview,
        open_now=open_now(guide, page.venues, day),
        map=map_of(request, guide, overview, page.venues, day),
    )


@router.get("/venues")
def search(request: Request, guide: TheGuide, q: str = "") -> Response:
    venues = guide.search(parse_text("q", q), SEARCH_RESULTS) if q.strip() else ()
    drawn = map_of(request, guide, guide.overview(), venues)
    return render(request, "search.html", q=q, venues=venues, open_now=open_now(guide, venues), map=drawn)


def open_now(
    guide: Guide, venues: Sequence[Venue], day: str = ""
) -> dict[str, tuple[bool | None, str | None]]:
    return guide.open_now([venue.venue_id for venue in venues], day)


def _pins(request: Request, venues: Sequence[Venue], day: str = "") -> list[dict[str, Any]]:
    return [
        {
            "id": venue.venue_id,
            "name": venue.name or f"Venue {venue.venue_id}",
            "point": [venue.lat, venue.lon],
            "rank": getattr(venue, "rank", None),
            "url": address(request, "/venues/", venue.venue_id, day=day),
        }
        for venue in venues
        if venue.lat is not None and venue.lon is not None
    ]


def _commonest_contexts(overview: Overview) -> list[str]:
    names = (size.name.partition(":") for size in sorted(overview.lists, key=lambda size: -size.size))
    return [name for kind, _, name in names if kind == "context"][:SUGGESTED_CONTEXTS]


def map_of(
    request: Request, guide: Guide, overview: Overview, venues: Sequence[Venue], day: str = ""
) -> dict[str, Any] | None:
    """What `map.js` draws. The other venues give the map its shape where there are no tiles."""
    if overview.bounds is None:
        return None
    others = guide.ranking("overall", day, 0, BACKDROP_VENUES).venues
    return {
        "bounds": overview.bounds,
        "pins": _pins(request, venues, day),
        "others": _pins(request, others, day),
    }
