"""The files that list the rows an import could not use, each with its reason."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import polars as pl
import sqlalchemy as sa

from crawler.files.sheets import FAULT, INDEX, RAW, ROW, cell_columns
from crawler.files.spreadsheets import unguarded, write_csv
from venuerank.atomic import atomically
from venuerank.store.removals import allowed
from venuerank.workspace import Workspace

COLUMNS = ["file", "row", "reason", "user_id", "content"]

_ID_LIKE = r"[^\s,;|\"'{}\[\]]+"


class Rejects:
    """Counts one import's bad rows and writes them out."""

    def __init__(self, connection: sa.Connection, file: TextIO, prefix: str) -> None:
        self.reasons: dict[str, Counter[str]] = {}  # by sheet
        self.first_rows: dict[tuple[str, str], int] = {}  # by sheet and reason
        self._connection = connection
        self._file = file
        self._prefix = prefix
        write_csv(pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String)), file)

    def add(self, sheet: str, faults: pl.DataFrame, cells: pl.DataFrame) -> None:
        """`faults` has each row's `INDEX`, `FAULT` and `user_id`; `cells` is the batch it was read from."""
        if faults.is_empty():
            return
        rows = cells.drop(FAULT).filter(pl.col(INDEX).is_in(faults[INDEX].implode()))
        content = pl.coalesce(RAW, pl.struct(cell_columns(cells) or [ROW]).struct.json_encode())
        rows = rows.select(INDEX, file=pl.lit(sheet), row=ROW, content=content).join(faults, on=INDEX)
        rows = rows.sort(INDEX).rename({FAULT: "reason"}).select(COLUMNS)
        for reason, row in rows.select("reason", "row").iter_rows():
            self.reasons.setdefault(sheet, Counter())[reason] += 1
            self.first_rows.setdefault((sheet, reason), row)
        write_csv(self._without_erased_users(rows), self._file, header=False)

    def save(self, workspace: Workspace, load_id: int) -> Path:
        self._file.seek(0)
        with _rewritten(path := _path(workspace, load_id)) as file:
            shutil.copyfileobj(self._file, file)
        return path

    def _without_erased_users(self, rows: pl.DataFrame) -> pl.DataFrame:
        named = _users_named(rows, self._prefix)
        erased = named.join(allowed(self._connection, named), on=named.columns, how="anti")
        return rows.filter(~pl.int_range(pl.len()).is_in(erased["index"].implode()))


def erase_user(workspace: Workspace, user_id: str) -> int:
    """Takes a user's rows out of every rejects file. Returns how many there were."""
    source = re.match(r"[\w.-]+:|", user_id)
    with workspace.lock("rejects"):
        files = sorted(workspace.folder("rejects").glob("load-*.csv"))
        return sum(_erase_from(path, user_id, source[0] if source else "") for path in files)


def discard_rejects(workspace: Workspace, load_ids: Iterable[int]) -> None:
    with workspace.lock("rejects"):
        for load_id in load_ids:
            _path(workspace, load_id).unlink(missing_ok=True)


def _path(workspace: Workspace, load_id: int) -> Path:
    return workspace.folder("rejects") / f"load-{load_id}.csv"


@contextmanager
def _rewritten(path: Path) -> Iterator[TextIO]:
    with atomically(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def _erase_from(path: Path, user_id: str, prefix: str) -> int:
    rows = pl.read_csv(path, infer_schema=False, glob=False).with_columns(unguarded(pl.all()))
    theirs = _users_named(rows, prefix).filter(pl.col("user_id") == user_id)["index"]
    kept = rows.filter(~pl.int_range(pl.len()).is_in(theirs.implode()))
    if kept.height < rows.height:
        with _rewritten(path) as file:
            write_csv(kept, file)
    return rows.height - kept.height


def _users_named(rows: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """Each row's `index` and user. In a row too broken to tell, any cell or word may be the user."""
    content = pl.col("content")
    pieces = pl.concat_list(content.str.extract_all(_ID_LIKE), content.str.extract_all(r'[^,;|\t"]+'))
    guesses = pieces.list.eval(prefix + pl.element().str.strip_chars().str.strip_prefix(prefix))
    users = pl.when(pl.col("user_id").is_null()).then(guesses).otherwise(pl.concat_list("user_id"))
    return rows.select(index=pl.int_range(pl.len()), user_id=users).explode("user_id").drop_nulls()
