"""Writes that leave a file or folder whole or not at all, even after a crash or on a full disk."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = ".unfinished-"


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yields a path to make a file or folder at, which takes the target's place if the block succeeds."""
    draft = target.with_name(f"{UNFINISHED}{uuid.uuid4().hex}-{target.name}")
    try:
        yield draft
        for path in [*draft.rglob("*"), draft]:
            _flush(path)
        if target.is_dir():
            discard(target)
        draft.replace(target)
        _flush(target.parent)
    finally:
        discard(draft)


def discard(path: Path) -> None:
    """Deletes a file or folder if it is there. A folder is renamed first, so nobody finds half of it."""
    if path.is_dir():
        shutil.rmtree(path.rename(path.with_name(f"{UNFINISHED}{uuid.uuid4().hex}")))
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
