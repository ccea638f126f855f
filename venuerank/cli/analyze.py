"""The `analyze` command."""

import logging
from pathlib import Path

import click

log = logging.getLogger(__name__)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def analyze(file: Path) -> None:
    """Read the sentiment, aspects and contexts of texts.

    FILE has the columns query_id and text. The result is CSV with query_id, score (-1 to 1), sentiment,
    aspects and contexts. After a run, the model learnt from your reviews judges; before one, the word
    lists do.

    \b
    Example:
      venuerank analyze texts.csv > analysed.csv
    """
    from recommender.text.analysis import in_words
    from recommender.text.model import TextModel
    from venuedata.progress import tracked
    from venuerank.queryfile import read_queries, write_answers
    from venuerank.text_models import latest_text_model
    from venuerank.workspace import Workspace

    workspace = Workspace.open()
    queries = read_queries(file, required=["text"])
    model = latest_text_model(workspace) or TextModel.untrained(workspace.settings.text)
    if model.options != workspace.settings.text:
        log.warning("The [text] settings have changed; they take effect with the next `venuerank run`.")
    write_answers(
        in_words(model.analyse(tracked(queries["text"], "texts analysed", len(queries)))).insert_column(
            0, queries["query_id"]
        )
    )


COMMANDS = [analyze]
