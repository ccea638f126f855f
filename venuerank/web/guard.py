"""What every request passes on its way in, and the headers that every response leaves with."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from venuerank.web.access import Gate, Role, is_cross_site_write, role_of, route_of
from venuerank.web.problems import problem_response

MAX_QUERY_BYTES = 60_000

# Another site's script may send a token, but may read the answer only if that was the public one.
ANY_ORIGIN = (b"access-control-allow-origin", b"*")
PREFLIGHT = {
    "access-control-allow-origin": "*",
    "access-control-allow-headers": "authorization",
    "access-control-max-age": "7200",
}


class Guard:
    def __init__(self, app: ASGIApp, gate: Gate, tiles: str) -> None:
        self.app = app
        self.gate = gate
        self.headers = [(name.encode(), value.encode()) for name, value in _security_headers(tiles).items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        request.state.role = Role.STRANGER
        is_asset = route_of(request).startswith("/static/")
        caching = (b"cache-control", b"no-cache" if is_asset else b"no-store")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sharing = [ANY_ORIGIN] if role_of(request) is Role.PUBLIC else []
                message["headers"] = [*message["headers"], *self.headers, caching, *sharing]
            await send(message)

        answer = self.app
        try:
            if not is_asset:
                await self._admit(request)
            if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
                answer = Response(status_code=204, headers=PREFLIGHT)
        except HTTPException as refusal:
            answer = problem_response(request, refusal)
        return await answer(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> None:
        request.state.role = await self.gate.role(request)
        if is_cross_site_write(request):
            raise HTTPException(403, "A change must come from this site's own pages, or carry a token.")
        if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
            raise HTTPException(414, f"The query string is longer than {MAX_QUERY_BYTES:,} bytes.")


def _security_headers(tiles: str) -> dict[str, str]:
    address = urlsplit(tiles)
    tile_origin = f" {address.scheme}://{address.netloc.replace('{s}', '*')}" if tiles else ""
    return {
        "content-security-policy": (
            f"default-src 'self'; img-src 'self' data:{tile_origin}; object-src 'none'; base-uri 'none'; "
            "form-action 'self'; frame-ancestors 'self'"
        ),
        "referrer-policy": "same-origin",  # an address here may hold a user's id and place
        "x-content-type-options": "nosniff",
    }
