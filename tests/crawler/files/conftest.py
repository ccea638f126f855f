from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest

from crawler.files.cleaning import Cleaner
from crawler.files.explaining import with_written_time
from crawler.files.finding import find_files
from crawler.files.options import FileOptions
from crawler.files.reading import plan_import
from crawler.files.sheets import FAULT, INDEX, ROW
from venuedata.tables import INCOMING_CHECKINS, INCOMING_REVIEWS, VENUES, conform


@dataclass
class Read:
    """Rows are dicts without their nulls, and with `time` in ISO 8601."""

    venues: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    checkins: list = field(default_factory=list)
    faults: dict = field(default_factory=dict)
    blanked: Counter = field(default_factory=Counter)
    skipped: dict = field(default_factory=dict)


def _plain(rows, columns):
    rows = with_written_time(conform(rows, columns)).drop("clock", "utc_offset", "precision", strict=False)
    return [{name: cell for name, cell in row.items() if cell is not None} for row in rows.rows(named=True)]


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes saved under a name, or with no content, what is at that name already."""

    def run(content=None, name="table.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        options, result = FileOptions(**options), Read()
        with ExitStack() as archives:
            plan = plan_import(find_files(tmp_path / name, archives), options)
            result.skipped = plan.skipped
            for sheet, layout in plan.sheets:
                cleaner = Cleaner(sheet, layout, options)
                for batch in cleaner.batches():
                    result.venues += _plain(batch.records.venues, VENUES)
                    result.reviews += _plain(batch.records.reviews, INCOMING_REVIEWS)
                    result.checkins += _plain(batch.records.checkins, INCOMING_CHECKINS)
                    result.faults |= dict(
                        batch.faults.join(batch.cells.select(INDEX, ROW), on=INDEX).select(ROW, FAULT).rows()
                    )
                result.blanked += cleaner.tally.blanked
        return result

    return run
