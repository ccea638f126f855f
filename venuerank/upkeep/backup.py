"""A home in one ZIP file, and back.

The archive holds the store as a SQLite file, whichever database it came from. Restoring opens that file
as a store, so an older backup is migrated, and a newer one refused, like any other.
"""

import logging
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from venuedata.errors import UserError
from venuedata.progress import tracked
from venuerank import releases, text_models
from venuerank.atomic import UNFINISHED, atomically, discard
from venuerank.serving.exports import write_current_lists
from venuerank.staging import clear_staging
from venuerank.store.copying import copy_store
from venuerank.store.database import Store
from venuerank.store.snapshots import count_facts
from venuerank.workspace import SETTINGS_FILE, STORE_FILE, Workspace

DATA = ("releases", "text-models", "rejects")
CONFIGURATION = (SETTINGS_FILE, "rules", "secrets")
SCRATCH = f"{UNFINISHED}backup"

log = logging.getLogger(__name__)


def back_up(workspace: Workspace, archive: Path) -> dict[str, int]:
    """Runs may go on meanwhile: the archive shows the home at one moment. Returns its counts of facts."""
    if archive.exists():
        raise UserError(f"{archive} is already there; name a new file.")
    if not archive.parent.is_dir():
        raise UserError(f"There is no folder {archive.parent} to write the backup in.")
    with _scratch(workspace) as scratch:
        with ExitStack() as reading:
            with _files_held(workspace):
                source = reading.enter_context(workspace.store.reading())
                counts = count_facts(source)  # the first read fixes what the transaction sees
                for name in (*DATA, *CONFIGURATION):
                    _copy(workspace.home / name, scratch / name)
            with closing(Store(scratch / STORE_FILE)) as copy, copy.writing(bulk=True) as target:
                copy_store(source, target)
        files = sorted(path for path in scratch.rglob("*") if path.is_file())
        with atomically(archive) as draft:
            draft.touch(mode=0o600)  # it holds the hash key, the tokens and where people have been
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as zipped:
                for path in tracked(files, "Packing files", len(files)):
                    zipped.write(path, path.relative_to(scratch))
    return counts


def restore(workspace: Workspace, archive: Path, *, replace: bool = False) -> dict[str, int]:
    """Takes the backup's store and releases. Settings, rules and tokens that the home has are kept."""
    with workspace.store.reading() as connection:
        if not replace and any(count_facts(connection).values()):
            raise UserError(
                f"The store at {workspace.store.name} is not empty; --replace discards what it holds."
            )
    with _scratch(workspace) as scratch:
        _unpack(archive, scratch)
        with (
            closing(Store(scratch / STORE_FILE)) as copy,
            copy.reading() as source,
            _files_held(workspace),
            workspace.store.writing(bulk=True) as target,
        ):
            copy_store(source, target)
            counts = count_facts(target)
            for name in DATA:
                discard(workspace.home / name)
            for name in (*DATA, *CONFIGURATION):
                if (workspace.home / name).exists():
                    log.info("Kept this home's own %s", name)
                elif (scratch / name).exists():
                    (scratch / name).rename(workspace.home / name)
    clear_staging(workspace)
    write_current_lists(workspace)
    return counts


def discard_killed_backup(workspace: Workspace) -> None:
    with _scratch(workspace):
        pass


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            if STORE_FILE not in zipped.namelist():
                raise UserError(f"{archive} is not a venuerank backup: it holds no {STORE_FILE}.")
            needed = sum(member.file_size for member in zipped.infolist())
            if needed > shutil.disk_usage(folder).free:
                raise UserError(
                    f"{archive} unpacks to {needed / 1e9:.1f} GB, more than the home's disk has free."
                )
            zipped.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UserError(f"{archive} is damaged or is not a venuerank backup: {error}") from None
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)


@contextmanager
def _scratch(workspace: Workspace) -> Iterator[Path]:
    """One backup or restore at a time, so whatever is here was left by a killed one."""
    with workspace.lock("backup"):
        discard(workspace.home / SCRATCH)
        try:
            yield workspace.folder(SCRATCH)
        finally:
            discard(workspace.home / SCRATCH)


@contextmanager
def _files_held(workspace: Workspace) -> Iterator[None]:
    with workspace.lock(text_models.LOCK), workspace.lock(releases.LOCK):
        yield


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(f"{UNFINISHED}*"))
    elif source.exists():
        shutil.copy(source, target)
