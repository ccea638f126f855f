"""Runs the app on its own, without Airflow."""

import gc
import ipaddress
import logging
import os
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from venuedata.errors import UserError
from venuerank.guide import Guide
from venuerank.results import NotPublished
from venuerank.web.app import create_app
from venuerank.web.tokens import TokenGate, token_file
from venuerank.workspace import Workspace

SECONDS_TO_FINISH = 5

log = logging.getLogger(__name__)


def serve(workspace: Workspace, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Prints the page's address and serves until interrupted. Port 0 takes any free one."""
    with listen(host, port) as listener:
        app = app_for(workspace, listener)
        # Full collections need not walk the loaded modules. The release comes after, to be freed later.
        gc.freeze()
        _warm_up(app.state.guide)
        given = os.environ.get("VENUERANK_TOKEN")
        log.info(
            "The private token is in %s.", "VENUERANK_TOKEN" if given else token_file(workspace, "token")
        )
        print(f"Serving on {address_of(listener)} (Ctrl-C stops it)", flush=True)
        try:
            server_of(app).run([listener])
        except KeyboardInterrupt:
            log.info("Stopped.")


def _warm_up(guide: Guide) -> None:
    """Loads the release, so that the first request is quick and a store out of reach is reported at once."""
    with suppress(NotPublished):
        guide.recommend(query="dinner")  # a query loads the word lists too
    threadpool_limits(1, "blas")  # one query's products are too small to share out


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UserError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
        ) from None
    # Connections inherit this. Without it a response's body waits 40 ms for its headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def app_for(workspace: Workspace, listener: socket.socket) -> FastAPI:
    is_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    gate = TokenGate(workspace, _host_of(listener) if is_loopback else None)
    if not gate.reads_freely:
        log.info("Others can reach this server, so every request needs a token.")
    return create_app(workspace, gate)


def server_of(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,  # addresses hold users' ids and places
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def address_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}/"


def _host_of(listener: socket.socket) -> str:
    host = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host
