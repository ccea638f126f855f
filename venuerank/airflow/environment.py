"""The configuration of a home's own Airflow, as environment variables."""

import base64
import json
import os
import secrets
import sys
from collections.abc import Callable
from pathlib import Path

from venuerank.atomic import atomically
from venuerank.workspace import Workspace

USERS = ("admin", "viewer")  # each has the Airflow role of the same name
DEFAULT_PORT = 8080


def shipped(name: str) -> Path:
    """The `dags` or `plugins` folder: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


def airflow_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "airflow", *arguments]


def airflow_environment(workspace: Workspace, port: int = DEFAULT_PORT) -> dict[str, str]:
    """This process's environment, with whatever points at another Airflow replaced.

    Services on several hosts set VENUERANK_AIRFLOW_DATABASE_URL and VENUERANK_AIRFLOW_URL.
    """
    folder = workspace.folder("airflow")
    database = os.environ.get("VENUERANK_AIRFLOW_DATABASE_URL") or f"sqlite:///{folder / 'airflow.db'}"
    server = os.environ.get("VENUERANK_AIRFLOW_URL") or f"http://127.0.0.1:{port}"
    keys = _secrets(workspace, "keys.json", _new_keys)
    passwords(workspace)
    configuration = {
        "CORE__DAGS_FOLDER": shipped("dags"),
        "CORE__PLUGINS_FOLDER": shipped("plugins"),
        "CORE__LOAD_EXAMPLES": False,
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
        "CORE__DEFAULT_TIMEZONE": workspace.settings.zone,
        "CORE__PARALLELISM": 4,
        "CORE__EXECUTION_API_SERVER_URL": f"{server}/execution/",
        "CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(f"{user}:{user}" for user in USERS),
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": folder / "passwords.json",
        "CORE__FERNET_KEY": keys["fernet"],
        "DATABASE__SQL_ALCHEMY_CONN": database,
        "API__HOST": "127.0.0.1",
        "API__PORT": port,
        "API__INSTANCE_NAME": "venuerank",
        "API__SECRET_KEY": keys["api"],
        "API_AUTH__JWT_SECRET": keys["jwt"],
        "DAG_PROCESSOR__PARSING_PROCESSES": 1,
        # Training keeps every core busy, and a late answer must not fail a task.
        "CORE__DAGBAG_IMPORT_TIMEOUT": 120,
        "DAG_PROCESSOR__DAG_FILE_PROCESSOR_TIMEOUT": 150,
        "WORKERS__EXECUTION_API_TIMEOUT": 60,
    }
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    return {
        **inherited,
        **{f"AIRFLOW__{name}": str(value) for name, value in configuration.items()},
        "AIRFLOW_HOME": str(folder),
        "VENUERANK_HOME": str(workspace.home),
        "no_proxy": ",".join(
            filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
        ),
        **({"VENUERANK_DATABASE_URL": workspace.database_url} if workspace.database_url else {}),
    }


def passwords(workspace: Workspace) -> dict[str, str]:
    return _secrets(workspace, "passwords.json", lambda: {user: secrets.token_hex(10) for user in USERS})


def _new_keys() -> dict[str, str]:
    fernet = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    return {"fernet": fernet, "api": secrets.token_hex(32), "jwt": secrets.token_hex(64)}


def _secrets(workspace: Workspace, name: str, make: Callable[[], dict[str, str]]) -> dict[str, str]:
    file = workspace.folder("airflow") / name
    with workspace.lock("airflow-secrets"):
        if not file.exists():
            with atomically(file) as draft:
                draft.touch(mode=0o600)
                draft.write_text(json.dumps(make()))
    return json.loads(file.read_text())
