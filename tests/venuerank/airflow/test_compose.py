"""Runs the Compose file's own commands and environment as plain processes, against a real PostgreSQL."""

import getpass
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import requests
import yaml

from benchmarks.harness import VENUERANK
from benchmarks.postgres import create_database, free_port, postgres_binaries, running_postgres
from tests.venuerank.airflow.rest import eventually, finished_tasks, trigger
from venuerank.airflow.environment import passwords
from venuerank.airflow.local import LocalAirflow
from venuerank.workspace import Workspace

COMPOSE = (Path(__file__).parents[3] / "docker-compose.yml").read_text()
VISITS = "user_id,venue_id\nann,v1\nann,v2\nbob,v2\n"


def test_only_loopback_is_published_and_lasting_services_have_health_checks():
    services = yaml.safe_load(COMPOSE)["services"].values()
    ports = [port for service in services for port in service.get("ports", ())]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    assert all("healthcheck" in service for service in services if service.get("restart") == "unless-stopped")


def services_here(folder, ports):
    """The services, with this machine's hosts, ports, users and folders for the containers'."""
    ours = {
        "8080": ports["airflow"],
        "8000": ports["web"],
        "postgres:5432": f"127.0.0.1:{ports['database']}",
        "http://api-server": "http://127.0.0.1",
        "0.0.0.0": "127.0.0.1",
        "/secrets/": f"{folder}/",
        "HOME: /data": f"HOME: {folder}/home",
        '"50000"': getpass.getuser(),
        "SERVER: postgres": f"SERVER: {getpass.getuser()}",
        "$$": "$",
    }
    text = re.sub("|".join(map(re.escape, ours)), lambda theirs: str(ours[theirs[0]]), COMPOSE)
    return yaml.safe_load(text)["services"]


def test_the_services_publish_a_release_and_serve_it(tmp_path):
    ports = {name: free_port() for name in ("airflow", "web", "database")}
    services = services_here(tmp_path, ports)
    home = Workspace.open(tmp_path / "home")
    (home.folder("inbox") / "checkins.csv").write_text(VISITS)
    (home.home / "venuerank.toml").write_text('[[sources]]\nname = "app"\nfolder = "inbox"')

    def start(name, command=None):
        service = services[name]
        path = os.pathsep.join([str(VENUERANK.parent), str(postgres_binaries()), os.environ["PATH"]])
        environment = os.environ | service["environment"] | {"PATH": path, "PGPORT": str(ports["database"])}
        with (tmp_path / f"{name}.log").open("ab") as log:
            command = command or [*service.get("entrypoint", ()), *service["command"]]
            return subprocess.Popen(
                command, env=environment, cwd=tmp_path, stdout=log, stderr=log, start_new_session=True
            )

    def healthy(name):
        return start(name, services[name]["healthcheck"]["test"][1:]).wait() == 0

    assert start("secrets").wait() == 0
    password = (tmp_path / "password").read_text()
    with ExitStack() as stack:
        stack.enter_context(running_postgres(ports["database"], password))
        create_database(f"postgresql://venuerank:{password}@127.0.0.1:{ports['database']}", "venuerank")
        assert healthy("postgres")
        assert start("migrate").wait() == 0, (tmp_path / "migrate.log").read_text()
        airflow = LocalAirflow(f"http://127.0.0.1:{ports['airflow']}", passwords(home), tmp_path)
        stack.callback(airflow.stop)
        airflow.processes |= {
            name: start(name) for name in ("api-server", "scheduler", "dag-processor", "web")
        }
        airflow.wait_until_ready()
        for name in airflow.processes:
            eventually(lambda name=name: healthy(name), 120)

        session = airflow.session()
        assert set(finished_tasks(airflow, session, trigger(airflow, session)).values()) == {"success"}
        answer = requests.get(
            f"http://127.0.0.1:{ports['web']}/api/recommendations?user=bob", timeout=60
        ).json()
    assert [venue["venue_id"] for venue in answer["venues"]] == ["v1"]
    assert not (home.home / "store.sqlite").exists()
    assert not any(password in log.read_text() for log in tmp_path.rglob("*.log"))
