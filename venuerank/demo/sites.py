"""Serves the town's two review sites on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import jinja2

from venuerank.demo.town import Town

PER_PAGE = 20
ROBOTS = "User-agent: *\nDisallow: /people/\n"

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=jinja2.select_autoescape()
)


def site_pages(town: Town, site: str) -> dict[str, str]:
    """Each page of a site by its path."""
    venues = [venue for venue in town.venues if site in venue.sites]
    pages = {"/robots.txt": ROBOTS, **_paged("/", "index.html", venues)}
    for venue in venues:
        reviews = [
            review for review in reversed(town.reviews) if review.venue is venue and review.site == site
        ]
        pages |= _paged(f"/venues/{venue.number}", f"{site}.html", reviews, venue=venue)
    return pages


def _paged(path: str, template: str, items: list[Any], **context: Any) -> dict[str, str]:
    parts = [items[start : start + PER_PAGE] for start in range(0, len(items), PER_PAGE)] or [[]]
    paths = [path, *(f"{path}?page={number}" for number in range(2, len(parts) + 1))]
    return {
        here: templates.get_template(template).render(shown=part, next_page=following, **context)
        for here, following, part in zip(paths, [*paths[1:], None], parts, strict=True)
    }


@contextmanager
def serving(pages: dict[str, str], port: int = 0) -> Iterator[str]:
    """Yields the site's address. Port 0 takes any free one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in pages:
                return self.send_error(404)
            kind = "plain" if self.path.endswith(".txt") else "html"
            self.send_response(200)
            self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages[self.path].encode())
            return None

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
