"""The gate of the stand-alone server: the Host check, two tokens and a sign-in cookie."""

import hmac
import os
import re
import secrets
from pathlib import Path
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from itsdangerous import TimestampSigner

from venuedata.errors import UserError
from venuerank.atomic import atomically
from venuerank.web.access import Role, bearer_token, way_back
from venuerank.workspace import Workspace

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "[::1]"})
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
SHORTEST_TOKEN = 16
COOKIE = "venuerank_session"
SESSION_SECONDS = 7 * 24 * 3600


class TokenGate:
    """Only on a server that nobody but this machine's users can reach may one read without a token."""

    hint = (
        "The private token is in secrets/token in the home, or in VENUERANK_TOKEN; "
        'a program sends it as "Authorization: Bearer TOKEN".'
    )

    def __init__(self, workspace: Workspace, loopback_name: str | None) -> None:
        """`loopback_name` is the address that the server listens on, or None if that is not loopback."""
        self._private = _token(workspace, "token", "VENUERANK_TOKEN")
        self._public = _token(workspace, "public-token", "VENUERANK_PUBLIC_TOKEN")
        if self._private == self._public:
            raise UserError("The public token is the same as the private one; give it a value of its own.")
        # A cookie goes to every port of its host, so it holds a signature and not the token.
        self._signer = TimestampSigner(self._private, salt=COOKIE)
        named = {host.lower() for host in workspace.settings.web.hosts}
        self.reads_freely = loopback_name is not None and not named
        self._hosts = {*LOOPBACK_NAMES, loopback_name, *named} if loopback_name or named else None

    async def role(self, request: Request) -> Role:
        host = re.sub(r":\d*$", "", request.headers.get("host", "")).lower()
        if self._hosts is not None and host not in self._hosts:
            raise HTTPException(400, "The Host header names an unknown server; add the name to web.hosts.")
        if (token := bearer_token(request)) is not None:
            if (role := self.role_of_token(token)) is Role.STRANGER:
                raise HTTPException(401, f"The token is not valid. {self.hint}")
            return role
        if self.has_session(request):
            return Role.EDITOR
        is_proxied = any(header in request.headers for header in PROXY_HEADERS)
        return Role.LOCAL if self.reads_freely and not is_proxied else Role.STRANGER

    def role_of_token(self, token: str) -> Role:
        for known, role in ((self._private, Role.EDITOR), (self._public, Role.PUBLIC)):
            if hmac.compare_digest(token.encode(), known.encode()):
                return role
        return Role.STRANGER

    def login_url(self, request: Request) -> str:
        return f"{request.scope['root_path']}/sign-in?{urlencode({'next': way_back(request)})}"

    def has_session(self, request: Request) -> bool:
        session = request.cookies.get(COOKIE)
        return session is not None and self._signer.validate(session, SESSION_SECONDS)

    def open_session(self, request: Request, response: Response) -> None:
        session = self._signer.sign("editor").decode()
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, session, SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)


def token_file(workspace: Workspace, name: str) -> Path:
    """A file that only the home's owner can read, with a random token in it from its first use on."""
    path = workspace.folder("secrets") / name
    with workspace.lock("secrets"):
        if not path.exists():
            with atomically(path) as draft:
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(32) + "\n", "ascii")
    return path


def _token(workspace: Workspace, name: str, variable: str) -> str:
    given = os.environ.get(variable)
    token = (given or token_file(workspace, name).read_text("utf-8")).strip()
    if not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise UserError(
            f"The token in {variable if given else token_file(workspace, name)} must be at least "
            f"{SHORTEST_TOKEN} ASCII characters, with no spaces."
        )
    return token
