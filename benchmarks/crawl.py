"""Pages a second against Scrapy with extruct, on a loopback site, with start-up and storing included."""

import csv
import io
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import requests

from benchmarks.harness import Home, arguments, fresh_home, measure

WANTED_RATIO = 2
SYNTAXES = ("MICRODATA", "RDFA", "JSON")


@contextmanager
def running_site(pages: int) -> Iterator[tuple[str, int]]:
    """The site's address and the mean size of its pages."""
    command = [sys.executable, "-m", "benchmarks.crawl_site", str(pages)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, size = server.stdout.readline().split()
            yield url, int(size)
        finally:
            server.terminate()


def bodies_sent(url: str) -> int:
    with requests.Session() as session:
        session.trust_env = False
        return int(session.get(f"{url}bodies", timeout=10).text)


def compare(url: str) -> tuple[float, float, float, int]:
    """The seconds of the peer, the first crawl and the second, and the bodies that the second fetched."""
    with fresh_home() as home:
        items = home.path / "peer.jsonl"
        peer = measure([sys.executable, "-m", "benchmarks.crawl_peer", url, items])
        first = home.run("crawl", url, "--delay", "0")
        before = bodies_sent(url)
        second = home.run("crawl", url, "--delay", "0")
        bodies = bodies_sent(url) - before
        venues = [json.loads(line) for line in items.read_text().splitlines()]
        theirs = sorted(review["reviewBody"] for venue in venues for review in venue["review"])
        ours = sorted(
            row["text"] for row in csv.DictReader(io.StringIO(home.run("export", "reviews").output))
        )
    if not ours or ours != theirs:
        sys.exit(f"The crawlers disagree: venuerank stored {len(ours):,} reviews, Scrapy {len(theirs):,}.")
    return peer.seconds, first.seconds, second.seconds, bodies


def inspect_example(home: Home, examples: str, name: str, syntax: str) -> dict:
    example = next(part for part in examples.split("\nTYPES:") if name in part.partition("\n")[0])
    markup = example.partition(f"\n{syntax}:")[2]
    for heading in SYNTAXES:
        markup = markup.partition(f"\n{heading}:")[0]
    (page := home.path / "example.html").write_text(markup, "utf-8")
    return json.loads(home.run("inspect", page).output)


def check_examples(file: Path) -> dict[str, bool]:
    """What schema.org's own examples must give."""
    examples, checks = file.read_text("utf-8"), {}
    with fresh_home() as home:
        for name in ("eg-0004", "eg-0192", "eg-0383", "eg-0010", "eg-0462"):
            first, *others = (inspect_example(home, examples, name, syntax) for syntax in SYNTAXES)
            venues = 0 if name in ("eg-0010", "eg-0462") else 1
            is_right = others == [first, first] and len(first["venues"]) == venues and not first["reviews"]
            checks[f"{name} gives {'the same venue' if venues else 'nothing'} in all syntaxes"] = is_right
        checks["eg-0248 gives its review"] = (
            len(inspect_example(home, examples, "eg-0248", "JSON")["reviews"]) == 1
        )
    return checks


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    given = parser.parse_args()
    with running_site(given.pages) as (url, size):
        peers, firsts, seconds, bodies = zip(*(compare(url) for _ in range(given.rounds)), strict=True)
    print(f"{given.pages:,} pages of {size / 1000:.0f} KB; median of {given.rounds}")
    for name, times in {
        "Scrapy with extruct": peers,
        "venuerank": firsts,
        "venuerank, unchanged": seconds,
    }.items():
        print(f"{name:<22}{median(times):7.2f} s{given.pages / median(times):8.0f} pages/s")
    ratio = median(peers) / median(firsts)
    checks = {
        f"{ratio:.1f} times the peer's speed, of {WANTED_RATIO} wanted": ratio >= WANTED_RATIO,
        f"the second crawl downloaded {max(bodies)} page bodies": not any(bodies),
        **check_examples(given.shared / "data/markup/schemaorg-all-examples.txt"),
    }
    for claim, holds in checks.items():
        print(f"{'ok' if holds else 'FAILED':<8}{claim}")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
