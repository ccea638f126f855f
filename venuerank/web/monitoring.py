"""The routes that a monitor calls. They need no token, and without one say only whether all is well."""

from dataclasses import dataclass
from datetime import date

from fastapi import APIRouter, Request, Response

from venuerank.health import check_health
from venuerank.web.access import Role, role_of
from venuerank.web.api import REFUSALS

router = APIRouter(prefix="/api", tags=["Monitoring"], responses=REFUSALS)


@dataclass(frozen=True)
class Status:
    ok: bool
    release: int | None = None
    day: date | None = None
    problems: tuple[str, ...] = ()


@router.get("/health", responses={503: {"model": Status, "description": "Not well"}})
def health(request: Request, response: Response) -> Status:
    """503 when nothing is published, the release or a source is stale, or a source is broken."""
    found = check_health(request.app.state.workspace)
    response.status_code = 200 if found.ok else 503
    if role_of(request) < Role.READER:
        return Status(found.ok)
    number, day = (found.release.number, found.release.day) if found.release else (None, None)
    return Status(found.ok, number, day, found.problems)


@router.get("/alive")
async def alive() -> bool:
    """Answers for as long as the server runs, whatever the state of the home."""
    return True
