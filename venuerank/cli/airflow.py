"""Commands that start and drive Airflow."""

import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import click


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
def up(port: int) -> None:
    """Run Airflow with the DAGs and the plugin, on loopback, until Ctrl-C."""
    from venuerank.airflow.local import running_airflow
    from venuerank.workspace import Workspace

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, _interrupt)
    with suppress(KeyboardInterrupt), running_airflow(Workspace.open(), port) as airflow:
        click.echo(f"Airflow is at {airflow.url}")
        for user, password in airflow.passwords.items():
            click.echo(f"Login: {user}  Password: {password}")
        click.echo("Ctrl-C stops it.", err=True)
        while True:
            airflow.check()
            time.sleep(1)


def _interrupt(*_: object) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)  # a second Ctrl-C would leave the services running
    click.echo("Stopping Airflow", err=True)
    raise KeyboardInterrupt


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def airflow(arguments: tuple[str, ...]) -> None:
    """Run Airflow's own command line against this home's Airflow.

    \b
    Example:
      venuerank airflow dags trigger venuerank_daily
    """
    from venuerank.airflow.environment import airflow_command, airflow_environment
    from venuerank.workspace import Workspace

    command = airflow_command(*arguments)
    os.execve(command[0], command, airflow_environment(Workspace.open()))


@click.command("install-dags")
@click.argument("airflow_home", type=click.Path(exists=True, file_okay=False, path_type=Path))
def install_dags(airflow_home: Path) -> None:
    """Copy the DAGs and the plugin into an existing Airflow's dags/ and plugins/ folders.

    \b
    Example:
      venuerank install-dags ~/airflow
    """
    from venuerank.airflow.environment import shipped

    for name in ("dags", "plugins"):
        (airflow_home / name).mkdir(exist_ok=True)
        for file in sorted(shipped(name).glob("*.py")):
            click.echo(shutil.copy(file, airflow_home / name))


COMMANDS = [up, airflow, install_dags]
