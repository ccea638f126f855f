"""Takes a workspace along to an executor, which shares the store but not the home."""

import io
import tempfile
import uuid
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from venuerank.workspace import Workspace

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Luggage:
    """Here it is the workspace itself. Sent away, it becomes one whose home holds just these folders."""

    workspace: Workspace
    folders: tuple[Path, ...]
    label: str = field(default_factory=lambda: uuid.uuid4().hex)
    _kept: list[Any] = field(default_factory=list, compare=False)

    def keep(self, open_: Callable[[Workspace], Kept]) -> Kept:
        """What `open_` makes of the workspace, made once in each process."""
        if not self._kept:
            self._kept.append(open_(self.workspace))
        return self._kept[0]

    def __reduce__(self) -> tuple[Any, ...]:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as zipped:
            for file in (file for folder in self.folders for file in folder.rglob("*")):
                zipped.write(file, file.relative_to(self.workspace.home))
        workspace = replace(
            self.workspace,
            settings=self.workspace.settings.model_copy(update={"webhook": None, "engine": "local"}),
            database_url=self.workspace.database_url or f"sqlite:///{self.workspace.store.name}",
        )
        folders = [folder.relative_to(workspace.home) for folder in self.folders]
        return _unpack, (workspace, folders, self.label, packed.getvalue())


# An executor's process serves many tasks. It keeps the last luggage, whose folder goes when it is dropped.
_arrived: dict[str, tuple[Luggage, tempfile.TemporaryDirectory[str]]] = {}


def _unpack(workspace: Workspace, folders: list[Path], label: str, packed: bytes) -> Luggage:
    if label not in _arrived:
        _arrived.clear()
        scratch = tempfile.TemporaryDirectory(prefix="venuerank-", dir=".")  # Spark clears its working folder
        home = Path(scratch.name).resolve()
        zipfile.ZipFile(io.BytesIO(packed)).extractall(home)
        luggage = Luggage(replace(workspace, home=home), tuple(home / folder for folder in folders), label)
        _arrived[label] = luggage, scratch
    return _arrived[label][0]
