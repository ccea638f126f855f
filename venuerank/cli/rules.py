"""`rules` and `flags`."""

import json
from dataclasses import asdict
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import click

from venuedata.errors import UserError
from venuerank.cli.parameters import DAY
from venuerank.cli.terminal import inert, print_table

QUOTED_CHARACTERS = 60


@click.group()
def rules() -> None:
    """Checks and tries event rules.

    Your own rules are .siddhi files in the home's `rules` folder.
    """


@rules.command()
@click.argument("chosen", nargs=-1, metavar="[FILE_OR_RULE]...")
def check(chosen: tuple[str, ...]) -> None:
    """Compiles rules, by default all that are on, and names the line at fault.

    \b
    Example: venuerank rules check drafts/late-night.siddhi
    """
    from cep.rulebook import RuleError, read_rule
    from venuerank.trials import chosen_files
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    rows, faults = [], []
    for file in chosen_files(workspace, chosen):
        try:
            rule = read_rule(file, workspace.settings.rules)
        except RuleError as fault:
            faults.append(str(fault))
            continue
        effects = ["discounts"] * rule.discounts + ["alerts"] * rule.alerts
        rows.append((rule.name, "ok", rule.stream, ", ".join(effects), file))
    if rows:
        print_table(("rule", "state", "reads", "effect", "file"), rows)
    for message in faults[:-1]:
        click.echo(f"Error: {inert(message)}", err=True)
    if faults:
        raise UserError(faults[-1])


@rules.command("try")
@click.argument("chosen", nargs=-1, metavar="[FILE_OR_RULE]...")
@click.option("--day", type=DAY, help="Replay only until the end of this day.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each signal's evidence.")
def try_(chosen: tuple[str, ...], day: date | None, as_json: bool) -> None:
    """Replays history and shows what would fire, storing nothing.

    \b
    Example: venuerank rules try campaign drafts/late-night.siddhi
    """
    from venuerank.trials import try_rules
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    found, zone = try_rules(workspace, chosen, day), workspace.settings.zone
    if as_json:
        rows = found.drop("subject", "withdrawn").with_columns(found["flagged"].fill_null(0)).to_dicts()
        _print_json([row | {"evidence": json.loads(row["evidence"])} for row in rows], zone)
    elif found.height:
        cells = found.select("time", "rule", "name", "venue_id", "user_id", "flagged", "summary").iter_rows()
        print_table(
            ("time", "rule", "venue", "user", "flagged", "what"),
            ((_minute(time, zone), rule, name or venue, *rest) for time, rule, name, venue, *rest in cells),
        )
    click.echo(f"Signals: {found.height:,}. Flags: {found['flagged'].sum():,}. Nothing was stored.", err=True)


@click.group(invoke_without_command=True)
@click.pass_context
def flags(context: click.Context) -> None:
    """Lists flagged reviews and check-ins, and records your verdicts on them.

    A verdict holds for every day and outlives reruns. Rankings follow it from the next run.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@flags.command("list")
@click.option(
    "--state", type=click.Choice(["pending", "decided", "clear", "confirm"]), help="By your verdict."
)
@click.option("--venue", "venue_id", metavar="ID", help="Only at this venue.")
@click.option("--rule", metavar="NAME", help="Only those that this rule flagged.")
@click.option("--signal", "signal_id", metavar="ID", help="Only those that this signal flagged.")
@click.option(
    "--limit", type=click.IntRange(1, 10**9), default=50, show_default=True, help="The newest so many."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with whole texts.")
def list_(as_json: bool, **choice: Any) -> None:
    """Lists the events that have a flag or a verdict, the newest first.

    \b
    Example: venuerank flags list --state pending --rule campaign
    """
    from venuerank.store.findings import list_flags
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    with workspace.store.reading() as connection:
        page, total = list_flags(connection, **choice)
    if as_json:
        _print_json([asdict(flag) for flag in page], workspace.settings.zone)
    elif page:
        header = ("id", "time", "venue", "user", "stars", "signal", "verdict", "text")
        print_table(header, (_cells(flag, workspace.settings.zone) for flag in page))
    click.echo(f"{len(page):,} of {total:,} shown." if total else "No flags.", err=True)


def _cells(flag: Any, zone: str) -> tuple[object, ...]:
    text = "(check-in)" if flag.kind == "checkin" else flag.text or ""
    quoted = text if len(text) <= QUOTED_CHARACTERS else f"{text[: QUOTED_CHARACTERS - 1]}…"
    stars = flag.rating and f"{flag.rating:g}"
    where = _minute(flag.time, zone), flag.venue_name or flag.venue_id
    return flag.event_id, *where, flag.user_id, stars, " ".join(flag.signal_ids), flag.verdict, quoted


def _verdict_command(name: str, verdict: Any, does: str, done: str) -> None:
    @flags.command(
        name,
        # Some sites' ids begin with a hyphen.
        context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
        help=f"{does}\n\nAn ID is a review's or a check-in's, or a signal's for all that it has flagged."
        f"\n\n\b\nExample: venuerank flags {name} campaign-af1647e374-96659c4c3e",
    )
    @click.argument("ids", nargs=-1, required=True, metavar="ID...")
    def decide(ids: tuple[str, ...]) -> None:
        from venuerank.store.findings import set_verdict
        from venuerank.workspace import Workspace

        with Workspace.open().store.writing() as connection:
            count = set_verdict(connection, ids, verdict)
        click.echo(f"{count:,} {done}. Rankings follow at the next run.")


_verdict_command("clear", "clear", "Lets events count, whatever the rules say.", "cleared")
_verdict_command("confirm", "confirm", "Discounts events, whatever the rules say.", "confirmed")
_verdict_command(
    "undo", None, "Takes verdicts back, and leaves the events to the rules.", "left to the rules"
)


def _minute(time: int | None, zone: str) -> str:
    return "undated" if time is None else f"{datetime.fromtimestamp(time, ZoneInfo(zone)):%Y-%m-%d %H:%M}"


def _print_json(rows: list[dict[str, Any]], zone: str) -> None:
    for row in rows:
        if row["time"] is not None:
            row["time"] = datetime.fromtimestamp(row["time"], ZoneInfo(zone)).isoformat()
    click.echo(json.dumps(rows, indent=2))


COMMANDS = [rules, flags]
