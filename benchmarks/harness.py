"""What the benchmarks share: running the product as a user does, and the shared tasks' scorer."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

VENUERANK = Path(sys.executable).with_name("venuerank")
STOPWATCH = Path(__file__).with_name("stopwatch.py")


@dataclass(frozen=True)
class Measured:
    output: str
    seconds: float
    peak_mb: float


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the folder that holds bench/ and data/")
    return parser


def measure(command: list[str | Path], environment: dict[str, str] | None = None) -> Measured:
    """Runs a program to its end. The peak is that of its largest process."""
    with tempfile.TemporaryFile() as report:
        done = subprocess.run(
            [sys.executable, "-I", "-S", STOPWATCH, str(report.fileno()), *command],
            env={**os.environ, **(environment or {})},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            pass_fds=[report.fileno()],
        )
        report.seek(0)
        return Measured(done.stdout, *map(float, report.read().split()))


@dataclass(frozen=True)
class Home:
    """A home to run commands in."""

    path: Path
    database_url: str = ""

    @property
    def environment(self) -> dict[str, str]:
        return {"VENUERANK_HOME": str(self.path), "VENUERANK_DATABASE_URL": self.database_url}

    def run(self, *words: str | Path) -> Measured:
        return measure([VENUERANK, *words], self.environment)


@contextmanager
def fresh_home(database_url: str = "") -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="venuerank-bench-") as folder:
        yield Home(Path(folder), database_url)


@contextmanager
def trained_home(task: Path) -> Iterator[Home]:
    """A home that has imported a task's training files, if it has any, and run once."""
    files = [file for name in ("venues", "checkins", "reviews") if (file := task / f"{name}.csv").exists()]
    with fresh_home() as home:
        if files:
            home.run("import", *files)
            home.run("run")
        yield home


def score(shared: Path, answers: Path, result: str) -> dict[str, float]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".csv") as file:
        file.write(result)
        file.flush()
        return json.loads(measure([sys.executable, shared / "bench/score.py", answers, file.name]).output)
