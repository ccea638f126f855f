"""Who is asking, and what they may do."""

from enum import IntEnum
from typing import Any, Protocol
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Role(IntEnum):
    """Each role may do all that the ones before it may."""

    STRANGER = 0
    PUBLIC = 1  # reads what is not personal
    READER = 2
    LOCAL = 3  # a reader who has shown no token, on the machine itself
    EDITOR = 4


class Gate(Protocol):
    """A way of telling who is asking: by token, or by the login of the program that the app is mounted in."""

    hint: str
    """How a request comes by more rights, as a sentence."""

    async def role(self, request: Request) -> Role:
        """May raise `HTTPException` to refuse the request outright."""

    def login_url(self, request: Request) -> str: ...

    def has_session(self, request: Request) -> bool:
        """Whether the page should offer to sign out."""


def role_of(request: Request) -> Role:
    return request.state.role


def route_of(request: Request) -> str:
    """The path, without the prefix that the app is mounted under."""
    return request.scope["path"].removeprefix(request.scope["root_path"])


def require(request: Request, role: Role, deed: str) -> None:
    if role_of(request) >= role:
        return
    hint = request.app.state.gate.hint
    if role_of(request) in (Role.STRANGER, Role.LOCAL):
        raise HTTPException(401, f"Only someone who is signed in may {deed}. {hint}")
    raise HTTPException(403, f"Your token or login may not {deed}. {hint}")


def needs(role: Role, deed: str) -> Any:
    """A dependency that refuses lesser roles. `deed` ends the sentence "You may not ..."."""

    async def check(request: Request) -> None:
        require(request, role, deed)

    return Depends(check)


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def is_cross_site_write(request: Request) -> bool:
    """Whether another site's page may have made a browser send this change, with the user's cookie."""
    if request.method in SAFE_METHODS or bearer_token(request):
        return False
    # Browsers write both headers themselves. They send the first only to HTTPS and loopback addresses.
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    if origin := request.headers.get("origin"):
        return origin.partition("://")[2] != request.headers.get("host")
    return "cookie" in request.headers


def way_back(request: Request) -> str:
    """Where to return to after signing in."""
    if request.method != "GET":
        return f"{request.scope['root_path']}/"
    query = quote(request.scope["query_string"], safe="=&%+")
    return quote(request.scope["path"]) + (f"?{query}" if query else "")
