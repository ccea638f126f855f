"""Runs the app on its own, without Airflow."""

import ipaddress
import logging
import os
import socket

import uvicorn

from venuedata.errors import UserError
from venuerank.web.app import create_app
from venuerank.web.tokens import TokenGate, token_file
from venuerank.workspace import Workspace

SECONDS_TO_FINISH = 5

log = logging.getLogger(__name__)


def serve(workspace: Workspace, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Prints the page's address and serves until interrupted. Port 0 takes any free one."""
    with listen(host, port) as listener:
        server = make_server(workspace, listener)
        given = os.environ.get("VENUERANK_TOKEN")
        log.info(
            "The private token is in %s.", "VENUERANK_TOKEN" if given else token_file(workspace, "token")
        )
        print(f"Serving on {address_of(listener)} (Ctrl-C stops it)", flush=True)
        try:
            server.run([listener])
        except KeyboardInterrupt:
            log.info("Stopped.")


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


def make_server(workspace: Workspace, listener: socket.socket) -> uvicorn.Server:
    is_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    gate = TokenGate(workspace, _host_of(listener) if is_loopback else None)
    if not gate.reads_freely:
        log.info("Others can reach this server, so every request needs a token.")
    config = uvicorn.Config(
        create_app(workspace, gate),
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
