"""Measures `venuerank import`: the published data sets' counts, venue matching, and a large CSV file.

Run as `python -m benchmarks.import SHARED`. Exits with 1 if a count or a target is missed.
"""

import io
import sys
import tempfile
from datetime import date
from pathlib import Path

import polars as pl

from benchmarks.corpus import write_corpus
from benchmarks.harness import Home, arguments, fresh_home

LEAST_F1 = 0.96
MOST_SECONDS, MOST_MB = 60, 1000  # for a million reviews

# The counts that each set's publishers, or the cut's notes, give.
DATA_SETS: dict[str, tuple[list[str], dict[str, int]]] = {
    "foursquare-nyc-restaurants": ([], {"venues": 3298, "reviews": 10377, "checkins": 27149}),
    "yelp-towns": (
        [],
        {"venues": 959, "restaurants": 383, "closed": 116, "reviews": 14616, "checkins": 24104},
    ),
    "osm-copenhagen": ([], {"venues": 778, "hours": 556}),
    "arabic-restaurants": (["--map", "rating=polarity", "--scale=-1,1"], {"venues": 1639, "reviews": 8364}),
    "fodors-zagats": ([], {"venues": 533 + 331}),
}


def exported(home: Home, table: str) -> pl.DataFrame:
    return pl.read_csv(io.StringIO(home.run("export", table).output), infer_schema=False)


def counts(home: Home) -> dict[str, int]:
    venues = exported(home, "venues")
    return {
        "venues": venues.height,
        "restaurants": int(venues["categories"].str.split(";").list.contains("Restaurants").sum()),
        "closed": int((venues["closed"] == "true").sum()),
        "hours": venues["hours"].count(),
        **{table: exported(home, table).height for table in ("reviews", "checkins")},
    }


def check_data_set(shared: Path, name: str) -> bool:
    """Imports the set twice, since the second time must add nothing."""
    options, expected = DATA_SETS[name]
    with fresh_home() as home:
        for _ in range(2):
            home.run("import", shared / "data" / name, *options)
        found = {what: count for what, count in counts(home).items() if what in expected}
    print(f"{name}: {found}" + ("" if found == expected else f", but expected {expected}"))
    return found == expected


def check_matching(folder: Path) -> bool:
    with fresh_home() as home:
        for guide in ("fodors", "zagats"):
            home.run("import", folder / f"{guide}.csv", "--source", guide)
        venues = exported(home, "venues")
    found = set(venues.select("venue_id", "aliases").drop_nulls().rows())
    answers = pl.read_csv(folder / "matches_fodors_zagats.csv")
    true = {(f"fodors:{fodors}", f"zagats:{zagats}") for fodors, zagats in answers.rows()}
    hits = len(found & true)
    f1 = 2 * hits / (len(found) + len(true))
    print(f"Fodor's and Zagat's: {hits} of {len(true)} matches found, {len(found) - hits} false, F1 {f1:.3f}")
    return f1 >= LEAST_F1


def check_speed(shared: Path, reviews: int) -> bool:
    with tempfile.TemporaryDirectory() as folder, fresh_home() as home:
        corpus = write_corpus(shared, Path(folder), reviews, date(2025, 6, 30))
        print(f"{reviews:,} reviews, {corpus.reviews.stat().st_size / 1e6:,.0f} MB of CSV")
        runs = [home.run("import", corpus.venues, corpus.reviews) for _ in range(2)]
    for label, run in zip(("first import", "the same again"), runs, strict=True):
        print(f"  {label}: {run.seconds:.1f} s, {run.peak_mb:,.0f} MB. {run.output.splitlines()[-1]}")
    return (
        f"{reviews:,} reviews" in runs[0].output
        and runs[0].seconds < MOST_SECONDS
        and runs[0].peak_mb < MOST_MB
    )


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument(
        "--reviews", type=int, default=1_000_000, help="the size of the large file; 0 for none"
    )
    given = parser.parse_args()
    passed = [not given.reviews or check_speed(given.shared, given.reviews)]
    passed += [check_data_set(given.shared, name) for name in DATA_SETS]
    passed += [check_matching(given.shared / "data/fodors-zagats")]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
