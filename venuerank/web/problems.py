"""Turns an error into a status and one sentence: JSON under /api, a page elsewhere."""

from dataclasses import asdict, dataclass
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from recommender.parameters import ParameterError
from venuedata.errors import UserError
from venuerank.results import NotFound, NotPublished
from venuerank.store.database import StoreError
from venuerank.web.access import route_of
from venuerank.web.rendering import render

ANSWERED = (HTTPException, RequestValidationError, UserError)


@dataclass(frozen=True)
class Problem:
    detail: str
    parameter: str | None = None


def problem_response(request: Request, error: Exception) -> Response:
    status, problem = diagnose(error)
    headers = dict(getattr(error, "headers", None) or {})
    if status == HTTPStatus.UNAUTHORIZED:
        headers["www-authenticate"] = "Bearer"
    response: Response
    if route_of(request).startswith("/api/"):
        response = JSONResponse(asdict(problem), status)
    elif isinstance(error, NotPublished):
        response = render(request, "unpublished.html")
    else:
        response = render(request, "problem.html", status, problem=problem, phrase=HTTPStatus(status).phrase)
    response.headers.update(headers)
    return response


def diagnose(error: Exception) -> tuple[int, Problem]:
    match error:
        case HTTPException():
            return error.status_code, Problem(error.detail)
        case RequestValidationError():
            return 422, _first_fault(error)
        case ParameterError():
            return 422, Problem(str(error), error.parameter)
        case NotFound() | NotPublished():
            return 404, Problem(str(error))
        case StoreError():
            return 503, Problem("The store cannot be reached at present; `venuerank status` says why.")
    return 409, Problem(str(error))


def _first_fault(error: RequestValidationError) -> Problem:
    fault = error.errors()[0]
    place = () if fault["type"] == "json_invalid" else fault["loc"][1:]
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    name = steps.removeprefix(".") or "body"
    if name == "body" and isinstance(error.body, bytes):  # it was not read as JSON
        return Problem("body: send it with the header Content-Type: application/json.", name)
    if fault["type"] == "extra_forbidden":
        return Problem(f"{name} is not a name that this route knows.", name)
    return Problem(f"{name}: {fault['msg'].removeprefix('Value error, ')}.", name)
