"""The command line. Each module lists its commands in `COMMANDS` and imports heavy code inside them."""

import gc
import importlib
import pkgutil
import sys

import click

from venuedata.errors import UserError
from venuerank.cli.terminal import inert, log_to_stderr


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="venuerank")
def cli() -> None:
    """Ranks venues by user, time, place and occasion, from reviews and check-ins.

    All state lives in $VENUERANK_HOME (default ./venuerank-home). Start with `venuerank demo`.
    """


for _module in pkgutil.iter_modules(__path__):
    for _command in getattr(importlib.import_module(f"{__name__}.{_module.name}"), "COMMANDS", ()):
        cli.add_command(_command)


def run_cli(arguments: list[str]) -> int:
    """Runs one command and returns its exit status. A user's mistake is one line on standard error."""
    log_to_stderr()
    try:
        return cli.main(arguments, "venuerank", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except click.Abort:
        return _fail("Interrupted.", 130)
    except UserError as error:
        return _fail(str(error), 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {inert(message)}", err=True)
    return status


def main() -> None:
    # Loading libraries makes many objects and no garbage, and exiting need not search them for any.
    gc.set_threshold(50_000)
    status = run_cli(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
