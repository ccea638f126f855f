"""The page of one venue."""

from datetime import date

from fastapi import APIRouter, Request, Response

from venuerank.results import VenueDetails
from venuerank.web.access import Role, needs
from venuerank.web.asking import TheGuide
from venuerank.web.charts import Chart, line_chart
from venuerank.web.pages.explore import map_of, open_now
from venuerank.web.rendering import render, spell_day
from venuerank.web.signals import signal_page

SIGNALS_SHOWN = 8
MONTHS_CHARTED = 36

router = APIRouter(dependencies=[needs(Role.READER, "see these pages")])


@router.get("/venues/{venue_id:path}")
def venue(request: Request, guide: TheGuide, venue_id: str, day: str = "") -> Response:
    details = guide.venue(venue_id, day)
    is_placed = details.lat is not None
    return render(
        request,
        "venue.html",
        venue=details,
        day=day,
        open_now=open_now(guide, [details], day),
        why=guide.explain(details.venue_id, day=day),
        signals=signal_page(guide.workspace, venue=details.venue_id, day=details.day, limit=SIGNALS_SHOWN),
        ratings=_rating_chart(details),
        ranks=_rank_chart(details),
        map=map_of(request, guide, guide.overview(day), [details], day) if is_placed else None,
    )


def _rating_chart(venue: VenueDetails) -> Chart | None:
    """By month, or by year where there are more months than the eye can follow."""
    by_year = len(venue.ratings) > MONTHS_CHARTED
    totals: dict[date, tuple[float, int]] = {}
    for month in venue.ratings:
        start = date.fromisoformat(f"{month.month[:4]}-01-01" if by_year else f"{month.month}-01")
        stars, reviews = totals.get(start, (0, 0))
        totals[start] = (stars + month.rating * month.reviews, reviews + month.reviews)
    means = [(start, stars / reviews) for start, (stars, reviews) in totals.items()]
    period = "{:%Y}" if by_year else "{:%b %Y}"
    return line_chart({"Rating": means}, (1, 2, 3, 4, 5), "{:.2g}".format, period.format)


def _rank_chart(venue: VenueDetails) -> Chart | None:
    if len(venue.ranks) < 2:
        return None
    ranks = [(rank.day, rank.rank) for rank in venue.ranks]
    held = [rank for _, rank in ranks if rank] or [1]
    return line_chart({"Rank": ranks}, (max(held) + 2, max(min(held) - 2, 1)), "#{:,.0f}".format, spell_day)
