"""`venuerank serve`."""

import click


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Beyond loopback, every request needs a token.",
)
def serve(port: int, host: str) -> None:
    """Serve the API and the web page, without Airflow.

    New releases are picked up as they are published. Changes need the token in secrets/token in the home.

    \b
    Example:
      venuerank serve --port 8000
      curl 'http://127.0.0.1:8000/api/recommendations?query=ramen&k=3'
    """
    from venuerank.web import server
    from venuerank.workspace import Workspace

    server.serve(Workspace.open(), host, port)


COMMANDS = [serve]
