"""`venuerank recommend` and `venuerank explain`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from venuerank.cli.terminal import inert, print_table

if TYPE_CHECKING:
    from venuerank.guide import Guide
    from venuerank.results import Explanation, Recommendations

# All are passed on as typed: the guide checks them, as it does for the API.
_QUERY_OPTIONS = [
    click.option("--user", metavar="ID", help="Rank for this user's history."),
    click.option(
        "--at",
        metavar="TIME",
        help="Leave out what is closed at 2026-03-31T19:00, 19:00 or now. Local, unless it has an offset.",
    ),
    click.option("--near", metavar="LAT,LON", help="Prefer venues close to this point."),
    click.option("--within", metavar="KM", help="Leave out venues further than this from --near."),
    click.option("--query", metavar="TEXT", help='A dish, an occasion or a mood: "quiet first date".'),
    click.option("--category", metavar="NAME", help="Only venues in this category."),
    click.option("--recent", metavar="ID;ID", help="Visits after the stored history, oldest first."),
    click.option("--revisits", is_flag=True, help="Keep venues that the user has been to."),
    click.option("--day", metavar="DAY", help="Use that day's release, not the current one."),
    click.option("--model", metavar="NAME", help="Rank with this model, not the published one."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON, as the API gives it."),
]


def _query_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_QUERY_OPTIONS):
        command = option(command)
    return command


@click.command()
@_query_options
@click.option("-k", metavar="N", help="How many venues to list.  [default: 10]")
@click.option("--batch", metavar="FILE", type=click.Path(path_type=Path), help="Rank for each row of a file.")
def recommend(batch: Path | None, as_json: bool, **options: Any) -> None:
    """Rank venues for a user, a time, a place and a wish, with reasons.

    A batch file has query_id and any of user_id, at, lat, lon, within, query, category, recent, revisits
    and k; the options fill its blank cells. The result is CSV: query_id,rank,venue_id,score.

    \b
    Examples:
      venuerank recommend --user 24436 --query "late night pizza"
      venuerank recommend --near 55.68,12.57 --within 1 --at 19:00 -k 5
      venuerank recommend --batch queries.csv > result.csv
    """
    from venuerank.guide import Guide

    if batch and as_json:
        raise click.UsageError("--batch writes CSV, so it cannot be used with --json.")
    if batch:
        _write_batch(Guide(), batch, **options)
    else:
        (_print_json if as_json else print_recommendations)(Guide().recommend(**options))


@click.command()
@click.argument("venue")
@click.option("--since", metavar="DAY", help="Compare with that day.  [default: the published day before]")
@_query_options
def explain(venue: str, as_json: bool, **options: Any) -> None:
    """Tell why a venue, given by id or name, ranks where it does or is left out.

    With no options this is its place in the overall list; with those of `recommend`, in that list.

    \b
    Examples:
      venuerank explain "Harbour Grill" --since 2026-03-01
      venuerank explain v17 --user diner-007 --at 2026-03-31T23:30
    """
    from venuerank.guide import Guide

    (_print_json if as_json else _print_explanation)(Guide().explain(venue, **options))


def _write_batch(guide: "Guide", path: Path, day: str | None, model: str | None, **defaults: Any) -> None:
    from venuerank.queryfile import write_answers

    for number, rows in enumerate(guide.recommend_file(path, day=day, model=model, **defaults)):
        write_answers(rows, header=number == 0)


def _print_json(answer: "Recommendations | Explanation") -> None:
    click.echo(json.dumps(asdict(answer), default=str, indent=2))


def print_recommendations(answer: "Recommendations") -> None:
    click.echo(f"The {answer.list} list for {answer.day} (release {answer.release}, {answer.model})")
    for note in answer.notes:
        click.echo(inert(note), err=True)
    width = len(str(len(answer.venues)))
    for venue in answer.venues:
        facts = filter(None, [", ".join((venue.categories or venue.tags)[:3]), venue.price, venue.address])
        heading = " · ".join([_title(venue.name, venue.venue_id), *facts])
        click.echo(f"\n{venue.rank:>{width}}. {click.style(inert(heading), bold=True)}")
        for reason in venue.reasons:
            click.echo(f"{'':{width}}  {inert(reason)}")


def _print_explanation(answer: "Explanation") -> None:
    where = f"the {answer.list} list for {answer.day}"
    place = f"is left out of {where}: {answer.left_out}"
    if answer.rank:
        place = f"ranks {answer.rank:,} of {answer.ranked:,} in {where}"
    click.echo(inert(f"{_title(answer.name, answer.venue_id)} {place}.") + "\n")
    evidence = answer.evidence
    events = [
        ("Reviews", f"{evidence.reviews:,}", f"{evidence.reviews_discounted:,}"),
        ("Check-ins", f"{evidence.checkins:,}", f"{evidence.checkins_discounted:,}"),
    ]
    print_table(("", "Counted", "Discounted"), events)
    if causes := ", ".join(f"{cause.name} ({cause.value:,.0f})" for cause in answer.discounted_by):
        click.echo(inert(f"Discounted by: {causes}"))
    if evidence.rating is not None:
        click.echo(f"Rating: {evidence.rating:.2f}")
    if answer.score is not None:
        click.echo()
        parts = [(part.name, f"{part.value:+.2f}") for part in answer.parts if round(part.value, 2)]
        print_table(("Part of the score", "Worth"), [*parts, ("total", f"{answer.score:+.2f}")])
    if answer.change:
        click.echo(f"\nSince {answer.change.since}")
        for line in answer.change.lines:
            click.echo(f"  {inert(line)}")


def _title(name: str | None, venue_id: str) -> str:
    return f"{name} ({venue_id})" if name else venue_id


COMMANDS = [recommend, explain]
