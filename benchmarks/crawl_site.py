"""A generated review site for the crawl benchmark, served from memory on loopback.

Its pages are about 80 KB, like a real site's: menus, scripts, photos, a sidebar of other venues, and ten
reviews that stand both in the text and in the markup (JSON-LD on three pages in four, else microdata).
"""

import json
import random
import sys
import zlib
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVIEWS_A_PAGE = 10
VENUES_A_LIST = 24
PAGE_BYTES = 80_000

_SENTENCE = (
    "the food was warm and our waiter brought fresh bread before we had asked but the room is loud on "
    "Fridays so book a quiet table by the window and try the noodles dumplings soup or grilled fish"
)
_WORDS = _SENTENCE.split()
_MENU = "".join(
    f'<li class="nav-item"><a class="nav-link" href="{href}"><span>{_WORDS[n % 30]}</span></a></li>'
    for n, href in enumerate(
        [*(f"/account/{n}" for n in range(50)), *(f"https://partner{n}.invalid/" for n in range(10))]
    )
)


def build_site(pages: int) -> dict[str, bytes]:
    """`pages` pages in all: one list page for every 24 venue pages."""
    lists = max(pages // (VENUES_A_LIST + 1), 1)
    venues = pages - lists
    site = {f"/venue/{n}": _venue_page(n, venues) for n in range(venues)}
    for n in range(lists):
        cards = "".join(_card(venue) for venue in range(n, venues, lists))
        further = "".join(f'<a href="/?page={m + 1}">{m + 1}</a>' for m in range(n + 1, min(n + 4, lists)))
        site[f"/?page={n + 1}" if n else "/"] = _page("Venues", "", cards + further, random.Random(n))
    return site


def _words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, k=count)).capitalize() + "."


def _card(venue: int) -> str:
    return (
        f'<div class="card"><a href="/venue/{venue}"><img src="/photos/{venue}.jpg" alt=""></a>'
        f'<h3><a href="/venue/{venue}">Venue {venue}</a></h3><span class="price">$$</span></div>'
    )


def _venue_page(number: int, venues: int) -> bytes:
    chance = random.Random(number)
    reviews = [
        {
            "@type": "Review",
            "author": {"@type": "Person", "name": f"Diner {chance.randrange(20_000)}"},
            "datePublished": str(date(2024, 1, 1) + timedelta(days=30 * n + chance.randrange(30))),
            "reviewRating": {"@type": "Rating", "ratingValue": chance.randint(1, 5)},
            "reviewBody": _words(chance, chance.randint(30, 120)),
        }
        for n in range(REVIEWS_A_PAGE)
    ]
    venue = {
        "@type": "Restaurant",
        "name": f"Venue {number}",
        "address": {
            "@type": "PostalAddress",
            "streetAddress": f"{number} High St",
            "addressLocality": "Town",
        },
        "geo": {"@type": "GeoCoordinates", "latitude": 40.7 + number / 1e5, "longitude": -74.0},
        "openingHours": f"Mo-Sa 11:00-2{number % 4}:00",
        "aggregateRating": {"@type": "AggregateRating", "ratingValue": 4.2, "reviewCount": 120},
        "review": reviews,
    }
    nearby = "".join(_card(chance.randrange(venues)) for _ in range(10))
    if number % 4 == 0:
        return _page(venue["name"], "", _as_html(venue, "", marked=True) + nearby, chance)
    block = json.dumps({"@context": "https://schema.org", **venue})
    head = f'<script type="application/ld+json">{block}</script>'
    return _page(venue["name"], head, _as_html(venue, "", marked=False) + nearby, chance)


def _as_html(value, name: str, *, marked: bool) -> str:
    if isinstance(value, list):
        return "".join(_as_html(one, name, marked=marked) for one in value)
    marks = f' itemprop="{name}"' if marked and name else ""
    if not isinstance(value, dict):
        return f'<span class="{name}"{marks}>{value}</span>'
    marks += f' itemscope itemtype="https://schema.org/{value["@type"]}"' if marked else ""
    inner = "".join(_as_html(held, key, marked=marked) for key, held in value.items() if key != "@type")
    return f'<div class="{name}"{marks}>{inner}</div>'


def _page(title: str, head: str, main: str, chance: random.Random) -> bytes:
    state = json.dumps({f"key{n}": _words(chance, 12) for n in range(200)})
    style = "".join(f".c{n}{{margin:{n}px;color:#{n:06x}}}" for n in range(300))
    top = (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}'
        f"<style>{style}</style><script>window.state={state}</script></head>"
        f"<body><nav><ul>{_MENU}</ul></nav><main>{main}</main>"
    )
    tile = (
        '<div class="tile c{0}"><figure><img src="/photos/{0}.jpg" loading="lazy" alt="">'
        "<figcaption><span>{1}</span></figcaption></figure></div>"
    )
    tiles = (tile.format(n, _words(chance, 8)) for n in range((PAGE_BYTES - len(top)) // 175))
    return f"{top}<footer>{''.join(tiles)}</footer></body></html>".encode()


def serve(pages: int) -> None:
    """Prints its address. `/bodies` tells how many pages it has sent in full."""
    site = {path: (body, f'"{zlib.crc32(body)}"') for path, body in build_site(pages).items()}
    sent = [0]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body, tag = site.get(self.path, (b"", ""))
            others = {"/robots.txt": b"User-agent: *\nDisallow: /account/\n", "/bodies": b"%d" % sent[0]}
            if not body:
                body = others.get(self.path, b"")
                status = "200 OK" if body else "404 Not Found"
            elif self.headers["If-None-Match"] == tag:
                body, status = b"", "304 Not Modified"
            else:
                status = "200 OK"
                sent[0] += 1
            headers = f"Content-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}\r\nETag: {tag}"
            self.wfile.write(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body)

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        size = sum(len(body) for body, _ in site.values()) // len(site)
        print(f"http://127.0.0.1:{server.server_port}/ {size}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
