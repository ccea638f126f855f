import csv
import io

import pytest


@pytest.fixture
def save(tmp_path):
    def run(name, text):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return run


@pytest.fixture
def exported(venuerank):
    """The named columns of a table's export, as tuples; one column as plain cells."""

    def run(table, *columns):
        rows = csv.DictReader(io.StringIO(venuerank("export", table).out, newline=""))
        return [tuple(row[name] for name in columns) if columns[1:] else row[columns[0]] for row in rows]

    return run


@pytest.fixture
def two_guides(venuerank, save):
    """Returns a function that imports source `z`, and then `a`, which list one venue in common."""

    def run():
        save(
            "z/venues.csv",
            "id,name,lat,lon,categories,stars,review_count\n"
            '1,Joe\'s,40.73,-74,"Beer, Wine;",4,30\n2,=Al,1,1,,,',
        )
        save(
            "a/venues.csv",
            "id,name,lat,lon,phone,stars,review_count\n1,Joes,40.7301,-74,+1 212 555 0101,5,10",
        )
        for source in "za":
            save(
                f"{source}/reviews.csv",
                f"user,venue_id,date,stars,text\nu,1,2020-07-01,4,=from {source}\nu,9,2020,,'+x",
            )
            visits = save(f"{source}/visits.csv", "user,venue_id,time\n,1,\n,1,\nu,1,2020-07-01 19:00")
            venuerank("import", visits.parent, "--source", source)

    return run
