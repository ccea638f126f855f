"""Real web servers on loopback, and short ways to write their pages."""

import json
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    time: float
    status: int = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, request = self.server, Request(self.path, dict(self.headers), time.time())
        site.requests.append(request)
        reply = site.pages.get(self.path, site.otherwise)
        with suppress(ConnectionError):
            if isinstance(reply, list):
                reply = reply.pop(0) if len(reply) > 1 else reply[0]
            reply = reply(self) if callable(reply) else reply
            if reply is None:
                self.close_connection = True
            else:
                self._send(reply if isinstance(reply, Reply) else Reply(reply), request)

    def _send(self, reply, request):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html", "ETag": f'"{zlib.crc32(body)}"', **reply.headers}
        pairs = (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
        unchanged = any(headers.get(own) and headers[own] == self.headers[asked] for own, asked in pairs)
        request.status, body = (304, b"") if unchanged and reply.status == 200 else (reply.status, body)
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        head = f"HTTP/1.1 {request.status} -\r\n{lines}Content-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)


class LocalSite(ThreadingHTTPServer):
    """A page is text, a `Reply`, a function of the handler, or a list of these to give in turn."""

    def __init__(self, pages, otherwise=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.pages, self.otherwise = pages, otherwise or Reply(status=404)
        self.requests = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    @property
    def downloads(self):
        return [one.path for one in self.requests if one.status == 200 and one.path != "/robots.txt"]


@pytest.fixture
def serve():
    sites = []

    def start(*arguments, **named):
        sites.append(LocalSite(*arguments, **named))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def links(*targets):
    return "".join(f'<a href="{target}">more</a>' for target in targets)


def jsonld(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(item)}</script>' for item in items)


def review(text="Good soup.", author="Ann Lee", date="2025-03-01", rating=4, **more):
    given = {"reviewBody": text, "author": author, "datePublished": date, **more}
    rated = {"reviewRating": {"ratingValue": rating}} if rating else {}
    return {"@type": "Review", **rated, **{name: value for name, value in given.items() if value}}


def venue(name="Blue Door", *reviews, **more):
    return {"@type": "Restaurant", "name": name, "review": list(reviews), **more}


def town(venues=6, reviews=2, **of_reviews):
    """A home page that links to each venue's page."""
    pages = {
        f"/v/{n}": jsonld(
            venue(
                f"Venue {n}", *(review(f"Dish {n}.{m}", f"Diner {m}", **of_reviews) for m in range(reviews))
            )
        )
        for n in range(venues)
    }
    return {"/": links(*pages), **pages}
