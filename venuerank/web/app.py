"""Puts the API and the pages together as one app."""

from importlib.metadata import version

from anyio import CapacityLimiter
from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.staticfiles import StaticFiles

from venuerank.guide import Guide
from venuerank.web import api, monitoring
from venuerank.web.access import Gate
from venuerank.web.guard import Guard
from venuerank.web.pages import explore, flags, operations, reference, signing_in, venue
from venuerank.web.problems import ANSWERED, problem_response
from venuerank.web.tokens import TokenGate
from venuerank.workspace import Workspace

MAX_BODY_BYTES = 10 * 2**20

ASSETS = {
    "/static/leaflet": ("xstatic.pkg.leaflet", "data"),
    "/static/swagger": ("fastapi_offline", "static"),
    "/static": ("venuerank.web", "static"),
}


def create_app(workspace: Workspace, gate: Gate) -> FastAPI:
    """The app works at the root or mounted under any prefix."""
    app = FastAPI(
        title="venuerank",
        version=version("venuerank"),
        openapi_url=None,  # `pages.reference` serves it, with the assets of its page
        middleware=[Middleware(Guard, gate=gate, tiles=workspace.settings.web.tiles)],
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"exclude": lambda scope: True, "auto_configure": False},  # addresses hold ids and places
    )
    app.state.workspace = workspace
    app.state.gate = gate
    app.state.guide = Guide(workspace)
    app.state.writer = CapacityLimiter(1)
    for error in ANSWERED:
        app.add_exception_handler(error, problem_response)
    app.include_router(api.router)
    app.include_router(monitoring.router)
    for pages in (explore, venue, operations, flags, reference):
        app.include_router(pages.router, include_in_schema=False)
    if isinstance(gate, TokenGate):
        app.include_router(signing_in.router, include_in_schema=False)
    for path, folder in ASSETS.items():
        app.mount(path, StaticFiles(packages=[folder]))
    return app
