"""The state of the home."""

from datetime import datetime
from zoneinfo import ZoneInfo

import click

from venuedata.counting import tallied
from venuerank.cli.terminal import inert, print_table

STEPS_SHOWN = 10
ALERTS_SHOWN = 10
RELEASES_SHOWN = 5


@click.command()
def status() -> int:
    """Show what is stored and published, the sources, the last steps and alerts.

    Fails when the release or a source is stale, or a source is broken, so a monitor can call it.
    """
    from venuerank.health import check_health
    from venuerank.steps.recording import summarise
    from venuerank.store.alerts import list_alerts
    from venuerank.store.releases import list_releases
    from venuerank.store.runs import latest_steps
    from venuerank.store.snapshots import count_facts
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    health = check_health(workspace)
    with workspace.store.reading() as connection:
        facts = count_facts(connection)
        releases = list_releases(connection, limit=RELEASES_SHOWN)
        steps = latest_steps(connection, STEPS_SHOWN)
        alerts = list_alerts(connection, limit=ALERTS_SHOWN)

    def when(moment: float | None) -> str:
        zone = ZoneInfo(workspace.settings.zone)
        return "never" if moment is None else f"{datetime.fromtimestamp(moment, zone):%Y-%m-%d %H:%M}"

    release = health.release
    click.echo(f"Home:    {workspace.home}\nStore:   {workspace.store.name}")
    click.echo(f"Facts:   {tallied(facts)}")
    click.echo(f"Current: {f'release {release.number} for {release.day}' if release else 'no release'}")
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Release", "Day", "Model", "Made"): [(r.number, r.day, r.model, when(r.created)) for r in releases],
        ("Source", "Kind", "Last success", "Last run"): [
            (s.name, s.kind, when(s.last_success), s.error or summarise(s.counts)) for s in health.sources
        ],
        ("Step", "Day", "Started", "Seconds", "Outcome"): [
            (s.step, s.day, when(s.started), f"{s.seconds:.1f}", s.error or summarise(s.counts))
            for s in steps
        ],
        ("Alert", "Time", "Message"): [(a.kind, when(a.time), a.message) for a in alerts],
    }
    for header, rows in tables.items():
        if rows:
            click.echo()
            print_table(header, rows)
    for problem in health.problems:
        click.echo(inert(problem), err=True)
    unused = release is None and not steps
    return 0 if health.ok or unused else 1


COMMANDS = [status]
