"""`venuerank predict`, `evaluate` and `tune`."""

import json
import time
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from recommender.papers.names import RATING_PAPERS
from venuedata.errors import UserError
from venuerank.cli.parameters import DAY
from venuerank.cli.terminal import print_table

if TYPE_CHECKING:
    from venuerank.workspace import Workspace


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--day", type=DAY, help="Use that day's release, not the current one.")
@click.option("--model", metavar="NAME", help=f"stars (the default), {', '.join(RATING_PAPERS)}.")
def predict(file: Path, day: date | None, model: str | None) -> None:
    """Predict the rating, from 1 to 5, that each user would give a venue.

    FILE has the columns query_id, user_id and venue_id. The result is CSV: query_id,rating.

    \b
    Example:
      venuerank predict pairs.csv > ratings.csv
    """
    from venuerank.guide import Guide
    from venuerank.predicting import predict_ratings
    from venuerank.queryfile import read_queries, write_answers

    pairs = read_queries(file, required=["user_id", "venue_id"])
    write_answers(pairs.select("query_id", rating=predict_ratings(Guide().served(day), pairs, model)))


@click.command()
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="Only this one beside the blend and popularity. Repeatable.",
)
@click.option("--day", type=DAY, help="Use the facts up to this day.")
@click.option(
    "--share",
    type=click.FloatRange(0.01, 0.5),
    default=0.2,
    show_default=True,
    help="The share of events to hold out.",
)
@click.option(
    "--questions",
    type=click.IntRange(1),
    default=2000,
    show_default=True,
    help="The most to ask for each table.",
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the HTML report.  [default: reports/evaluation.html in the home]",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the tables.")
def evaluate(
    models: tuple[str, ...],
    day: date | None,
    share: float,
    questions: int,
    report: Path | None,
    as_json: bool,
) -> None:
    """Measure the models on your own data.

    Trains afresh on the earlier events and tests on the later ones. No release is changed.

    \b
    Examples:
      venuerank evaluate
      venuerank evaluate --model drnn-bes --model lstm --report accuracy.html
    """
    from recommender.evaluation.report import render_report
    from recommender.evaluation.tables import describe_cut, tables_of
    from venuerank import evaluating
    from venuerank.atomic import atomically

    if report and not report.parent.is_dir():
        raise UserError(f"There is no folder {report.parent} to write the report in.")
    workspace, day = _opened(day)
    evaluation = evaluating.evaluate(workspace, day, models, share, questions)
    cut, tables = describe_cut(evaluation, workspace.settings.zone), tables_of(evaluation)
    if as_json:
        click.echo(json.dumps(asdict(evaluation), indent=2))
    else:
        click.echo(cut)
        for table in tables:
            click.echo(f"\n{table.title} ({table.scope})")
            print_table(table.header, table.rows)
    report = report or workspace.folder("reports") / "evaluation.html"
    with atomically(report) as draft:
        draft.write_text(render_report(f"Accuracy on the facts up to {day}", cut, tables), "utf-8")
    click.echo(f"The report is in {report}", err=True)


@click.command()
@click.option(
    "--budget", type=click.IntRange(1), help="How many networks each search may train.  [default: 24]"
)
@click.option("--day", type=DAY, help="Use the facts up to this day.")
def tune(budget: int | None, day: date | None) -> None:
    """Search for the LSTM's hyperparameters, and keep the best for later runs.

    Runs Bald Eagle Search, and random search with the same budget.

    \b
    Example:
      venuerank tune --budget 40 && venuerank run
    """
    from venuerank.steps import tune as step

    counts = step.tune(*_opened(day), budget or step.BUDGET)
    if "skipped" in counts:
        click.echo(f"Nothing to tune: {counts['skipped']}.")
        return
    results = counts["results"]
    rows = (
        [name, f"{trial['loss']:.4f}", *(f"{value:.3g}" for value in trial["values"].values())]
        for name, trial in results.items()
    )
    print_table(["", "held-out loss", *results["defaults"]["values"]], rows)
    click.echo(f"\nKept for later runs: {counts['kept']}. Each search had a budget of {counts['budget']}.")


def _opened(day: date | None) -> tuple["Workspace", date]:
    from venuerank.steps.days import resolve_day
    from venuerank.workspace import Workspace

    return resolve_day(Workspace.open(), day, time.time())


COMMANDS = [predict, evaluate, tune]
