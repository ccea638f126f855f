"""The event rules: what they catch, what that does for the ranking, and how fast they run."""

import io
import shutil
import sys
import tempfile
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.campaigns import CAMPAIGNS, OTHER_SHAPES, STANDARD, Shape, natural_texts, plant
from benchmarks.corpus import write_corpus
from benchmarks.harness import Home, Measured, arguments, fresh_home, measure
from cep.rulebook import BUILT_IN

LAST_DAY = date(2025, 6, 30)
PARTS = ("caught", "moved", "speed", "bridge")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--seed", type=int, default=0, help="of the first planted set")
    parser.add_argument("--sets", type=int, default=5, help="how many standard sets to plant")
    parser.add_argument("--events", type=int, default=1_000_000)
    given = parser.parse_args()
    if {"caught", "moved"} & set(given.only):
        with fresh_home() as clean:
            towns = Towns(given.shared, clean)
            if "caught" in given.only:
                caught(towns, range(given.seed, given.seed + given.sets))
            if "moved" in given.only:
                moved(towns, given.seed)
    if "speed" in given.only:
        speed(given.shared, given.events)
    if "bridge" in given.only:
        bridge(given.events)


class Towns:
    """The Yelp towns in a home, which is copied for each planted set."""

    def __init__(self, shared: Path, home: Home) -> None:
        self.home = home
        home.run("import", shared / "data/yelp-towns")
        reviews = _export(home, "reviews")
        self.genuine = reviews.with_columns(pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("s"))
        self.texts = natural_texts(shared, self.genuine)

    def copy_to(self, home: Home, shape: Shape | None = None, seed: int = 0) -> list[str]:
        """Returns the attacked venues."""
        shutil.copytree(self.home.path, home.path, dirs_exist_ok=True)
        if shape is None:
            return []
        planted = plant(self.genuine, self.texts, shape, seed)
        planted.write_csv(home.path / "planted.csv")
        home.run("import", home.path / "planted.csv")
        return planted.filter(_is("planted"))["venue_id"].unique().to_list()


def caught(towns: Towns, seeds: range) -> None:
    print(f"Flagged, with {CAMPAIGNS} campaigns a set among {towns.genuine.height:,} genuine reviews")
    print(f"{'':42}{'planted':>22}{'genuine':>20}")
    _detect(towns.home)
    _print_flagged("no campaigns", [_export(towns.home, "reviews")])
    sets = [_flagged(towns, STANDARD, seed) for seed in seeds]
    for seed, reviews in zip(seeds, sets, strict=True):
        _print_flagged(f"standard, seed {seed}", [reviews])
    _print_flagged("standard, all sets", sets)
    for name, shape in OTHER_SHAPES.items():
        _print_flagged(name, [_flagged(towns, shape, seeds[0])])


def _flagged(towns: Towns, shape: Shape, seed: int) -> pl.DataFrame:
    with fresh_home() as home:
        towns.copy_to(home, shape, seed)
        _detect(home)
        return _export(home, "reviews")


def _print_flagged(name: str, sets: list[pl.DataFrame]) -> None:
    reviews, cells = pl.concat(sets), []
    for among in (_is("planted"), ~_is("planted") & ~_is("cover")):
        flagged = reviews.filter(among)["flagged"] == "true"
        cells.append(f"{flagged.mean():.2%} of {len(flagged):,}" if len(flagged) else "")
    print(f"{name:42}{cells[0]:>22}{cells[1]:>20}", flush=True)


def moved(towns: Towns, seed: int) -> None:
    """Each side is compared with the towns without campaigns, under the same settings.

    The overall list is the same whichever model is published. The campaigns come to a home that has run
    before, so both sides read texts with the same model.
    """
    (towns.home.path / "venuerank.toml").write_text('model = "popularity"')
    towns.home.run("run")
    places = {}
    for rules, off in (("on", []), ("off", [file.stem for file in BUILT_IN.glob("*.siddhi")])):
        ranks = []
        for shape in (None, STANDARD):
            with fresh_home() as home:
                attacked = towns.copy_to(home, shape, seed)
                (home.path / "venuerank.toml").write_text(f'model = "popularity"\nrules.off = {off}')
                home.run("run")
                overall = _export(home, "rankings").filter(list="overall")
                ranks.append(overall.select("venue_id", pl.col("rank").cast(pl.Int64)))
        both = ranks[0].join(ranks[1], on="venue_id").filter(pl.col("venue_id").is_in(attacked))
        places[rules] = (both["rank"] - both["rank_right"]).abs().mean()
        print(f"Rules {rules}: attacked venues move {places[rules]:.1f} places in a list of {overall.height}")
    print(f"Places moved with the rules on, as a share of off: {places['on'] / places['off']:.1%}")


def speed(shared: Path, events: int) -> None:
    """Times the whole step: starting Python and Java, reading the store, baselines, rules and writing."""
    with fresh_home() as home, tempfile.TemporaryDirectory() as folder:
        corpus = write_corpus(shared, Path(folder), events, LAST_DAY)
        history = pl.read_csv(corpus.reviews)
        is_review = pl.Series(np.random.default_rng(0).random(events) < 0.5)
        history.filter(is_review).write_csv(corpus.reviews)
        history.filter(~is_review).select("user_id", "venue_id", "time").write_csv(f"{folder}/checkins.csv")
        print(f"{events:,} events, half of them check-ins, from {history['user_id'].n_unique():,} users")
        del history
        home.run("import", corpus.venues, corpus.reviews, f"{folder}/checkins.csv")
        _print_speed("First run, reading every text", _detect(home), events)
        # Another zone moves every day's bounds, so every rule replays everything.
        (home.path / "venuerank.toml").write_text('zone = "Europe/London"')
        _print_speed("All rules replay everything", _detect(home), events)
        home.run("import", corpus.next_day)
        _print_speed(f"Next day, {events // 200:,} new reviews", _detect(home), None)


def _print_speed(name: str, run: Measured, events: int | None) -> None:
    rate = f", {events / run.seconds:,.0f} events/s" if events else ""
    print(f"{name}: {run.seconds:.1f} s{rate}, {run.peak_mb:,.0f} MB; {run.output.strip()}", flush=True)


def bridge(events: int) -> None:
    rates = {}
    for sender, count in (("pysiddhi", events // 10), ("bridge", events)):
        seconds, fired = measure(
            [sys.executable, "-m", "benchmarks.senders", sender, str(count)]
        ).output.split()[-2:]
        rates[sender] = count / float(seconds)
        print(f"One rule through {sender}: {rates[sender]:,.0f} events/s ({count:,} sent, {fired} fired)")
    print(f"The bridge is {rates['bridge'] / rates['pysiddhi']:.1f} times as fast")


def _detect(home: Home) -> Measured:
    step = (
        "from venuerank.steps.detect import detect; from venuerank.workspace import Workspace;"
        "home = Workspace.open(); print(detect(home, home.today()))"
    )
    return measure([sys.executable, "-c", step], home.environment)


def _export(home: Home, what: str) -> pl.DataFrame:
    return pl.read_csv(io.StringIO(home.run("export", what).output), infer_schema=False)


def _is(kind: str) -> pl.Expr:
    return pl.col("review_id").str.starts_with(f"{kind}-")


if __name__ == "__main__":
    main()
