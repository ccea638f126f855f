"""Runs Airflow's services on loopback, and leaves no process behind.

`airflow standalone` would open log servers on every interface and leave orphans when stopped.
"""

import logging
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import requests
from filelock import Timeout

from venuedata.errors import UserError
from venuerank.airflow.environment import airflow_command, airflow_environment, passwords, shipped
from venuerank.workspace import Workspace

SERVICES = {"api-server": (), "scheduler": ("--skip-serve-logs",), "dag-processor": ()}
START_SECONDS = 600
STOP_SECONDS = 15

log = logging.getLogger(__name__)


@dataclass
class LocalAirflow:
    url: str
    passwords: dict[str, str] = field(repr=False)
    logs: Path
    processes: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    def check(self) -> None:
        """Raises if a service has stopped."""
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise UserError(f"Airflow's {name} stopped; see {self.logs / name}.log.")

    def session(self, user: str = "admin") -> requests.Session:
        """A session that is logged in to the REST API."""
        session = requests.Session()
        session.trust_env = False
        login = session.post(
            f"{self.url}/auth/token", json={"username": user, "password": self.passwords[user]}, timeout=60
        )
        login.raise_for_status()
        session.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
        return session

    def wait_until_ready(self) -> None:
        expected = {file.stem for file in shipped("dags").glob("*.py")}
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.check()
            with suppress(requests.RequestException), self.session() as session:
                dags = session.get(f"{self.url}/api/v2/dags", timeout=60).json().get("dags", ())
                if expected <= {dag["dag_id"] for dag in dags}:
                    return
            time.sleep(0.5)
        raise UserError(f"Airflow was not ready after {START_SECONDS} s; see the logs in {self.logs}.")

    def stop(self) -> None:
        """Tasks leave their service's process group, so the whole tree is listed before any of it ends."""
        started = []
        for process in self.processes.values():
            if process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    service = psutil.Process(process.pid)
                    started += [service, *service.children(recursive=True)]
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for member in started:
                with suppress(psutil.NoSuchProcess):
                    end(member)
            _, started = psutil.wait_procs(started, STOP_SECONDS)


@contextmanager
def running_airflow(workspace: Workspace, port: int) -> Iterator[LocalAirflow]:
    """Yields once the API answers and the DAGs can be triggered."""
    with ExitStack() as stack:
        try:
            stack.enter_context(workspace.lock("airflow").acquire(blocking=False))
        except Timeout:
            raise UserError(f"Airflow is already running for {workspace.home}.") from None
        _require_free(port)
        environment = airflow_environment(workspace, port)
        airflow = LocalAirflow(f"http://127.0.0.1:{port}", passwords(workspace), workspace.folder("airflow"))
        stack.callback(airflow.stop)

        def start(name: str, *arguments: str) -> subprocess.Popen[bytes]:
            with (airflow.logs / f"{name}.log").open("wb") as output:
                airflow.processes[name] = subprocess.Popen(
                    airflow_command(name, *arguments),
                    env=environment,
                    cwd=airflow.logs,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # Ctrl-C reaches only us, and we stop them in order
                )
            return airflow.processes[name]

        log.info("Preparing Airflow's database")
        if start("db", "migrate").wait():
            airflow.check()
        del airflow.processes["db"]
        log.info("Starting Airflow")
        for name, arguments in SERVICES.items():
            start(name, *arguments)
        airflow.wait_until_ready()
        yield airflow


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise UserError(f"Port {port} is in use or not allowed; choose another with --port.") from error
