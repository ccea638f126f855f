"""A throw-away PostgreSQL server, run from the system's binaries, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2

# Debian and Ubuntu, Red Hat, and Homebrew keep the server off the PATH.
PLACES = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")
MISSING = "PostgreSQL's server is not installed: `apt install postgresql` or `brew install postgresql`."


def postgres_binaries() -> Path | None:
    folders = [folder for place in PLACES for folder in sorted(Path("/").glob(place), reverse=True)]
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(initdb).resolve().parent if initdb else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_postgres(port: int | None = None, password: str | None = None) -> Iterator[str]:
    """Yields the server's URL, without a database or the password."""
    binaries = postgres_binaries()
    if binaries is None:
        raise FileNotFoundError(MISSING)
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="venuerank-postgres-") as folder:

        def run(program: str, *arguments: str) -> None:
            command = [binaries / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        port = port or free_port()
        Path(folder, "password").write_text(password or "")
        access = ["--auth=scram-sha-256", "--pwfile=password"] if password else ["--auth=trust"]
        run("initdb", "--username=venuerank", *access, "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "-o", f"-p {port} -h 127.0.0.1 -k '' -N 200", "-l", f"{folder}/log", "start")
        try:
            yield f"postgresql://venuerank@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def create_database(server: str, name: str) -> str:
    with closing(psycopg2.connect(f"{server}/postgres")) as connection:
        connection.autocommit = True
        connection.cursor().execute(f'CREATE DATABASE "{name}"')
    return f"{server}/{name}"
