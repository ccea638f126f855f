"""The pages of signals and of flagged reviews, and the operator's verdicts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from recommender.parameters import parse_text
from venuerank.store.findings import list_flags, set_verdict
from venuerank.web.access import Role, needs
from venuerank.web.rendering import go_back, render
from venuerank.web.signals import parse_offset, signal_page

PAGE_SIZE = 25

router = APIRouter(dependencies=[needs(Role.READER, "see these pages")])


@router.get("/signals")
def signals(request: Request, venue: str = "", rule: str = "", offset: int = 0) -> Response:
    page = signal_page(request.app.state.workspace, venue=venue, rule=rule, offset=offset, limit=PAGE_SIZE)
    return render(request, "signals.html", page=page, size=PAGE_SIZE, asked={"venue": venue, "rule": rule})


@router.get("/flags")
def flagged(
    request: Request,
    verdict: Literal["pending", "confirm", "clear", "any"] = "pending",
    venue: str = "",
    signal: str = "",
    offset: int = 0,
) -> Response:
    with request.app.state.workspace.store.reading() as connection:
        flags, total = list_flags(
            connection,
            state=None if verdict == "any" else verdict,
            venue_id=parse_text("venue", venue),
            signal_id=parse_text("signal", signal),
            offset=parse_offset(offset),
            limit=PAGE_SIZE,
        )
    asked = {"verdict": verdict, "venue": venue, "signal": signal}
    return render(request, "flags.html", flags=flags, total=total, offset=offset, size=PAGE_SIZE, asked=asked)


@router.post("/flags", dependencies=[needs(Role.EDITOR, "clear or confirm a flag")])
def decide(
    request: Request,
    subject: Annotated[str, Form(pattern=r"^[^\x00]+$")],
    verdict: Annotated[Literal["clear", "confirm", "undo"], Form()],
    back: Annotated[str, Form()] = "",
) -> Response:
    """`subject` is the id of an event, or of a signal for all that it flagged."""
    with request.app.state.workspace.store.writing() as connection:
        set_verdict(connection, [subject], None if verdict == "undo" else verdict)
    return go_back(request, back)
