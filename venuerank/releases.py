"""A release's folder: what it holds, and how it is written whole."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from venuedata.errors import UserError
from venuerank.atomic import UNFINISHED, atomically, discard
from venuerank.store.releases import Release
from venuerank.workspace import Workspace

FORMAT = 1
# Held while a release is added, and while a model is loaded, changed or deleted.
LOCK = "releases"

MANIFEST, VENUES, LISTS, MODEL = "release.json", "venues.parquet", "lists.parquet", "model"


def release_folder(workspace: Workspace, number: int) -> Path:
    return workspace.home / "releases" / f"{number:06}"


def model_folder(workspace: Workspace, release: Release) -> Path:
    """It is not there once retention has deleted it."""
    return release_folder(workspace, release.number) / MODEL


@contextmanager
def writing_release(
    workspace: Workspace, number: int, model: Path, venues: pl.DataFrame, lists: pl.DataFrame
) -> Iterator[Path]:
    """Yields its copy of the model before the release appears. Call it under `LOCK`.

    It replaces what a killed run left under a number that it never registered.
    """
    discard_unfinished(workspace)
    with atomically(release_folder(workspace, number)) as draft:
        shutil.copytree(model, draft / MODEL)
        venues.write_parquet(draft / VENUES)
        lists.write_parquet(draft / LISTS)
        (draft / MANIFEST).write_text(json.dumps({"format": FORMAT}), "utf-8")
        yield draft / MODEL


def discard_unfinished(workspace: Workspace) -> None:
    """Call it under `LOCK`."""
    for leftover in list(workspace.folder("releases").glob(f"{UNFINISHED}*")):
        discard(leftover)


def read_table(workspace: Workspace, release: Release, name: str) -> pl.LazyFrame:
    """`VENUES` or `LISTS`, in which `venue` is a row of `VENUES`."""
    folder = release_folder(workspace, release.number)
    if not (folder / MANIFEST).exists():
        raise UserError(f"Release {release.number} is in the store, but its folder {folder} is missing.")
    if (found := json.loads((folder / MANIFEST).read_text("utf-8"))["format"]) > FORMAT:
        raise UserError(
            f"Release {release.number} has format {found}, from a newer venuerank; "
            f"this version reads format {FORMAT}. Upgrade venuerank."
        )
    return pl.scan_parquet(folder / name, glob=False)
