"""The operator's pages: the state of the home, and one release."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from venuerank.health import check_health
from venuerank.results import NotFound
from venuerank.store.alerts import list_alerts
from venuerank.store.crawls import source_health
from venuerank.store.findings import list_flags
from venuerank.store.releases import Release, current_release, list_releases, release_numbered, release_of
from venuerank.store.runs import latest_steps, step_runs
from venuerank.store.snapshots import count_facts
from venuerank.web.access import Role, needs
from venuerank.web.asking import TheGuide
from venuerank.web.charts import Chart, line_chart
from venuerank.web.rendering import render, spell_day

RELEASES_CHARTED = 120
ALERTS_SHOWN = 6
FLAGS_SHOWN = 5
STEPS_SHOWN = 16
VENUES_SHOWN = 10

router = APIRouter(dependencies=[needs(Role.READER, "see these pages")])


@router.get("/operations")
def operations(request: Request) -> Response:
    workspace = request.app.state.workspace
    with workspace.store.reading() as connection:
        releases = list_releases(connection, limit=RELEASES_CHARTED)
        stored = {
            "crawls": source_health(connection),
            "facts": count_facts(connection),
            "steps": latest_steps(connection, STEPS_SHOWN),
            "alerts": list_alerts(connection, limit=ALERTS_SHOWN),
        }
        flags, pending = list_flags(connection, state="pending", limit=FLAGS_SHOWN)
    return render(
        request,
        "operations.html",
        health=check_health(workspace),
        releases=releases,
        quality=_quality_chart(releases),
        flags=flags,
        pending=pending,
        **stored,
    )


@router.get("/releases/{number}")
def release(request: Request, guide: TheGuide, number: Annotated[int, Path(ge=0, lt=2**31)]) -> Response:
    with guide.workspace.store.reading() as connection:
        found = release_numbered(connection, number)
        if found is None:
            raise NotFound(f"There is no release {number}.")
        current, newest_of_day = current_release(connection), release_of(connection, found.day)
        before_it = step_runs.c.day == found.day, step_runs.c.started < found.created + 1
        steps = latest_steps(connection, 4 * STEPS_SHOWN, *before_it)
    # The guide serves the current release and each day's newest, and no other.
    day = "" if found == current else str(found.day) if found == newest_of_day else None
    top = None if day is None else guide.ranking("overall", day, 0, VENUES_SHOWN)
    return render(
        request,
        "release.html",
        release=found,
        is_current=found == current,
        newest_of_day=newest_of_day,
        day=day,
        top=top,
        open_now={},
        steps=sorted({step.step: step for step in reversed(steps)}.values(), key=lambda step: step.started),
    )


def _quality_chart(releases: Sequence[Release]) -> Chart | None:
    """One point a day, from its newest release that could be validated."""
    measured = {r.day: scores for r in reversed(releases) if (scores := r.summary.get("validation"))}
    series = {
        name: [(day, scores[key]) for day, scores in measured.items()]
        for name, key in (("The trained model", "ndcg"), ("Popularity", "popularity_ndcg"))
    }
    top = max([0.01, *(value for points in series.values() for _, value in points)]) * 1.1
    step = float(f"{top / 2:.2g}")
    return line_chart(series, (0, step, 2 * step), "{:.3g}".format, spell_day)
