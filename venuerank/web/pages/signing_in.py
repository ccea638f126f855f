"""Trades the private token for a cookie, on the stand-alone server."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from venuerank.web.access import Role
from venuerank.web.rendering import address, go_back, render
from venuerank.web.tokens import COOKIE

router = APIRouter()

Back = Annotated[str, Query(alias="next")]


@router.get("/sign-in")
def sign_in_page(request: Request, back: Back = "") -> Response:
    return render(request, "sign_in.html", back=back, refused=False)


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "", back: Back = "") -> Response:
    gate = request.app.state.gate
    if gate.role_of_token(token.strip()) is not Role.EDITOR:
        return render(request, "sign_in.html", 401, back=back, refused=True)
    response = go_back(request, back)
    gate.open_session(request, response)
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    response = RedirectResponse(address(request, "/"), 303)
    response.delete_cookie(COOKIE)
    return response
