"""Time and peak memory of each stage and command, on generated corpora and on both databases."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import psutil

from benchmarks.corpus import Corpus, write_corpus
from benchmarks.harness import Home, arguments, fresh_home, measure
from benchmarks.postgres import create_database, running_postgres
from benchmarks.serve import one_client, serving
from venuerank.cli.terminal import print_table
from venuerank.pipeline import STAGES
from venuerank.settings import Settings
from venuerank.store.runs import latest_steps
from venuerank.workspace import Workspace

SIZES = [10_000, 100_000, 1_000_000]
DATABASES = ["sqlite", "postgresql"]
REQUESTS = 1_000
LSTM_SPEEDS = "from benchmarks.lstm import Workspace, compare; print(compare(Workspace.open()))"


@contextmanager
def watching_memory() -> Iterator[list[tuple[float, float]]]:
    """Samples the time, and the megabytes that the commands we started hold together."""
    samples: list[tuple[float, float]] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                held = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
                samples.append((time.time(), held / 2**20))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def measure_home(home: Home, corpus: Corpus) -> dict[str, str]:
    cells: dict[str, str] = {}

    def command(label: str, *words: str | Path) -> None:
        with watching_memory() as samples:
            done = home.run(*words)
        peak = max([done.peak_mb, *(held for _, held in samples)])
        cells[label] = f"{done.seconds:,.1f} s, {peak:,.0f} MB"
        if words[0] == "run":
            with Workspace(home.path, Settings(), home.database_url or None).store.reading() as connection:
                steps = latest_steps(connection, len(STAGES))
            for step in reversed(steps):
                held = [held for at, held in samples if 0 <= at - step.started <= step.seconds + 0.2]
                cells[f"  {label}: {step.step}"] = f"{step.seconds:,.1f} s, {max(held, default=peak):,.0f} MB"

    command("import", "import", corpus.venues, corpus.reviews)
    command("first run", "run", "--day", str(corpus.last_day))
    command("import of a day", "import", corpus.next_day)
    command("next run", "run")
    command("recommend", "recommend", "--user", "u1", "--at", "19:00")
    command("explain", "explain", "v1")
    command("status", "status")
    command("export rankings", "export", "rankings")
    with serving(home) as server:
        live = one_client(server, corpus.reviews.parent, REQUESTS)
    cells["live, median and p99"] = f"{live.percentile(50):.1f}, {live.percentile(99):.1f} ms"
    cells["live, not a personal list"] = str(live.errors)
    speeds = measure([sys.executable, "-c", LSTM_SPEEDS], home.environment)
    cells["LSTM, events/s"] = speeds.output.strip()
    command("backup", "backup", home.path / "backup.zip")
    command("forget", "forget", "u1")
    return cells


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--reviews", type=int, nargs="+", default=SIZES)
    parser.add_argument("--databases", choices=DATABASES, nargs="+", default=DATABASES)
    asked = parser.parse_args()
    last_day = datetime.now(UTC).date() - timedelta(2)
    with running_postgres() as server:
        for size in asked.reviews:
            with TemporaryDirectory(prefix="venuerank-corpus-") as folder:
                corpus = write_corpus(asked.shared, Path(folder), size, last_day)
                # The live client draws its users and times from this file; it is not imported.
                pl.scan_csv(corpus.reviews).select("user_id", "time").sink_csv(Path(folder, "checkins.csv"))
                columns = {}
                for database in asked.databases:
                    with fresh_home(
                        create_database(server, f"scale_{size}") if database == "postgresql" else ""
                    ) as home:
                        columns[database] = measure_home(home, corpus)
            rows = [
                (label, *(cells[label] for cells in columns.values()))
                for label in columns[asked.databases[0]]
            ]
            print_table((f"{size:,} reviews", *columns), rows)
            print(flush=True)


if __name__ == "__main__":
    main()
