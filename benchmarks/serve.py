"""Latency over HTTP, errors while a release is published, and the command line's cold start."""

import json
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http.client import HTTPConnection, HTTPException
from itertools import count, islice
from os import environ
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import polars as pl

from benchmarks.harness import VENUERANK, Home, arguments, trained_home

CLIENTS = 16
WARM_UP = 20
COLD_STARTS = 5
PAUSE_SECONDS = 0.25  # between a client's requests while the run needs the cores


@dataclass
class Tally:
    milliseconds: list[float] = field(default_factory=list)
    releases: set[int] = field(default_factory=set)
    errors: int = 0

    def percentile(self, share: int) -> float:
        return statistics.quantiles(self.milliseconds, n=100)[share - 1]


def requests_of(task: Path, seed: int) -> Iterator[dict[str, str]]:
    """Known users, each time at another second of the week after the data and at another point."""
    checkins = pl.read_csv(task / "checkins.csv", infer_schema=False)
    users = checkins["user_id"].unique().sort().to_list()
    points = pl.read_csv(task / "venues.csv").select("lat", "lon").drop_nulls().rows()
    newest = datetime.fromisoformat(checkins["time"].max())
    chance = random.Random(seed)
    for _ in count():
        lat, lon = (degrees + chance.gauss(0, 0.003) for degrees in chance.choice(points))
        at = newest + timedelta(seconds=chance.randrange(7 * 86400))
        yield {"user": chance.choice(users), "at": at.isoformat(), "near": f"{lat:.6f},{lon:.6f}"}


@contextmanager
def serving(home: Home) -> Iterator[str]:
    command = [VENUERANK, "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=environ | home.environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield urlsplit(server.stdout.readline().split()[2]).netloc
        finally:
            server.terminate()


def ask(connection: HTTPConnection, wish: dict[str, str], tally: Tally) -> None:
    """Anything but a personal list of ten venues is an error."""
    started = time.perf_counter()
    try:
        connection.request("GET", f"/api/recommendations?{urlencode(wish)}")
        response = connection.getresponse()
        body = response.read()
    except (OSError, HTTPException):
        connection.close()
        tally.errors += 1
        return
    tally.milliseconds.append(1000 * (time.perf_counter() - started))
    answer = json.loads(body) if response.status == 200 else {}
    if answer.get("list") == "personal" and len(answer["venues"]) == 10:
        tally.releases.add(answer["release"])
    else:
        tally.errors += 1


def one_client(server: str, task: Path, requests: int) -> Tally:
    wishes, tally = requests_of(task, 0), Tally()
    with closing(HTTPConnection(server)) as connection:
        for wish in islice(wishes, WARM_UP):
            ask(connection, wish, Tally())
        for wish in islice(wishes, requests):
            ask(connection, wish, tally)
    return tally


def many_clients(server: str, task: Path, home: Home) -> Tally:
    """The clients ask throughout a run, and without a pause from its publish step on."""
    publishing, finished = threading.Event(), threading.Event()

    def client(seed: int) -> Tally:
        tally = Tally()
        with closing(HTTPConnection(server, timeout=60)) as connection:
            for wish in requests_of(task, seed):
                if finished.is_set():
                    break
                ask(connection, wish, tally)
                publishing.wait(PAUSE_SECONDS)
        return tally

    with ThreadPoolExecutor(CLIENTS) as pool:
        tallies = pool.map(client, range(1, CLIENTS + 1))
        try:
            _run_again(home, publishing)
            time.sleep(3)
        finally:
            finished.set()
    total = Tally()
    for tally in tallies:
        total = Tally(
            total.milliseconds + tally.milliseconds,
            total.releases | tally.releases,
            total.errors + tally.errors,
        )
    return total


def _run_again(home: Home, publishing: threading.Event) -> None:
    command, silent = [VENUERANK, "run"], subprocess.DEVNULL
    with subprocess.Popen(
        command, env=environ | home.environment, stdout=silent, stderr=subprocess.PIPE
    ) as run:
        for line in run.stderr:
            if line.startswith(b"publish: starting"):
                publishing.set()
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)


def cold_start(home: Home, *words: str) -> float:
    return statistics.median(home.run(*words).seconds for _ in range(COLD_STARTS))


def report(home: Home, task: Path, requests: int) -> None:
    options = [word for name, value in next(requests_of(task, 0)).items() for word in (f"--{name}", value)]
    lines = [
        ("venuerank --help, cold", cold_start(home, "--help"), "s", 0.3),
        ("venuerank recommend, cold", cold_start(home, "recommend", *options), "s", 2),
    ]
    with serving(home) as server:
        alone = one_client(server, task, requests)
        crowd = many_clients(server, task, home)
    lines += [
        (f"One client, {requests:,} requests: median", alone.percentile(50), "ms", 5),
        ("One client: 99th percentile", alone.percentile(99), "ms", 10),
        ("One client: errors", alone.errors, "", 0),
        (
            f"{CLIENTS} clients during a run, {len(crowd.milliseconds):,} requests: errors",
            crowd.errors,
            "",
            0,
        ),
    ]
    for name, value, unit, limit in lines:
        verdict = "met" if value <= limit else "MISSED"
        print(f"{name:<56}{value:>8.3g} {unit:<3} at most {limit:<4g} {verdict}")
    print(f"Releases that answered them: {', '.join(map(str, sorted(crowd.releases)))}")
    print(f"Their median: {crowd.percentile(50):.1f} ms; the slowest: {max(crowd.milliseconds):,.0f} ms.")
    if len(crowd.releases) < 2:
        raise SystemExit("The server never switched to the new release.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=5000, help="how many requests to time")
    parser.add_argument("--home", type=Path, help="a home that has run on the task; it gains a release")
    given = parser.parse_args()
    task = given.shared / "bench/tasks/nyc-checkins"
    if given.home:
        return report(Home(given.home), task, given.requests)
    with trained_home(task) as home:
        return report(home, task, given.requests)


if __name__ == "__main__":
    main()
