"""The demo."""

import shlex

import click

from venuerank.cli.recommending import print_recommendations


@click.command()
@click.option("--no-serve", is_flag=True, help="Stop after printing the rankings.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's port.  [default: any free one]"
)
def demo(no_serve: bool, port: int) -> None:
    """Crawl a fictional town's two review sites, rank its venues and serve the web page.

    It uses ./venuerank-demo as its home, unless VENUERANK_HOME is set.
    """
    from venuerank import pipeline
    from venuerank.demo.home import demo_workspace
    from venuerank.demo.tour import campaign_outcome, tour
    from venuerank.guide import Guide

    with demo_workspace() as (workspace, town):
        pipeline.run(workspace)
        guide = Guide(workspace)
        click.echo("\nLarkhaven is fictional: its rankings show the product, not its accuracy.")
        for title, options in tour(workspace):
            typed = " ".join(
                f"{'-' if name == 'k' else '--'}{name} {shlex.quote(value)}"
                for name, value in options.items()
            )
            click.secho(f"\n{title}\n$ venuerank recommend {typed}", fg="cyan")
            print_recommendations(guide.recommend(**options))
        click.echo(f"\n{campaign_outcome(guide, town)}")
        click.echo(f"\nTo try other commands here: export VENUERANK_HOME={shlex.quote(str(workspace.home))}")
        if not no_serve:
            from venuerank.web.server import serve

            serve(workspace, port=port)


COMMANDS = [demo]
