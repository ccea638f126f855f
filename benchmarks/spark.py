"""The stages that Spark can run, on the local engine and on a cluster of one and of two workers."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import write_corpus
from benchmarks.harness import arguments, fresh_home
from benchmarks.postgres import create_database, running_postgres
from venuerank.cli.terminal import print_table
from venuerank.store.analyses import drop_analyses_except
from venuerank.store.runs import latest_steps, step_runs
from venuerank.workspace import Workspace

ENGINES = {
    "local": "",
    "Spark, 1 worker": 'engine = "spark"\nspark_master = "local-cluster[1,1,2048]"',
    "Spark, 2 workers": 'engine = "spark"\nspark_master = "local-cluster[2,1,2048]"',
}
STEPS = ("understand", "train")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--reviews", type=int, default=100_000)
    asked, rows = parser.parse_args(), []
    with (
        running_postgres() as server,
        TemporaryDirectory() as folder,
        fresh_home(create_database(server, "spark")) as home,
    ):
        corpus = write_corpus(
            asked.shared, Path(folder), asked.reviews, datetime.now(UTC).date() - timedelta(2)
        )
        home.run("import", corpus.venues, corpus.reviews)
        home.run("run")  # fits the models, which each engine then uses
        workspace = Workspace.open(home.path)
        workspace.database_url = home.database_url
        for name, settings in ENGINES.items():
            (home.path / "venuerank.toml").write_text(settings)
            with workspace.store.writing() as connection:
                drop_analyses_except(connection, [])
            home.run("run")
            with workspace.store.reading() as connection:
                steps = [latest_steps(connection, 1, step_runs.c.step == step)[0].seconds for step in STEPS]
            everyone = home.run("export", "rankings", "--personal").seconds
            rows.append((name, *(f"{seconds:.1f} s" for seconds in (*steps, everyone))))
    print_table((f"{asked.reviews:,} reviews", "Analyse all", "Train again", "Rank every user"), rows)


if __name__ == "__main__":
    main()
