"""The API's OpenAPI description, and a page to read and try it."""

from typing import Any

from fastapi import APIRouter, Request, Response

from venuerank.web.access import Role, needs
from venuerank.web.rendering import render

router = APIRouter(dependencies=[needs(Role.PUBLIC, "read the API's description")])


@router.get("/docs")
def reference(request: Request) -> Response:
    return render(request, "reference.html")


@router.get("/openapi.json")
def description(request: Request) -> dict[str, Any]:
    routes = request.app.openapi()
    token = {"token": {"type": "http", "scheme": "bearer"}}
    return routes | {
        "servers": [{"url": request.scope["root_path"] or "/"}],
        "components": routes["components"] | {"securitySchemes": token},
        "security": [{"token": []}, {}],
    }
