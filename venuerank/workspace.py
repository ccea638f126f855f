"""A home: its settings, its store and its folders."""

import os
import time
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import BaseFileLock, FileLock

from venuedata.errors import UserError
from venuerank.settings import Settings, read_settings

if TYPE_CHECKING:
    from venuerank.store.database import Store

SETTINGS_FILE = "venuerank.toml"
STORE_FILE = "store.sqlite"


def home_folder(home: str | Path | None = None) -> Path:
    """The given home, else `$VENUERANK_HOME`, else `./venuerank-home`. It need not exist yet."""
    folder = Path(home or os.environ.get("VENUERANK_HOME") or "venuerank-home").expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise UserError(f"The home {folder} is a file; VENUERANK_HOME must name a folder.")
    return folder


@dataclass
class Workspace:
    home: Path
    settings: Settings
    database_url: str | None = field(default=None, repr=False)
    backfill: bool = False
    """The run is for a named day: it collects nothing, alerts nobody and leaves the current release alone."""

    @classmethod
    def open(cls, home: str | Path | None = None) -> Self:
        folder = home_folder(home)
        return cls(
            folder, read_settings(folder / SETTINGS_FILE), os.environ.get("VENUERANK_DATABASE_URL") or None
        )

    def publishing(self, model: str | None) -> Self:
        """This workspace with another model to publish, if one is named."""
        return replace(self, settings=self.settings.model_copy(update={"model": model})) if model else self

    @cached_property
    def store(self) -> "Store":
        from venuerank.store.database import Store  # reading the settings alone needs no SQLAlchemy

        with self.lock("store"):  # two first commands must not both create it
            return Store(self.database_url or self.home / STORE_FILE)

    def folder(self, name: str) -> Path:
        """A folder of the home, made on first use and private to the owner."""
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / name).mkdir(mode=0o700, exist_ok=True)
        return self.home / name

    def lock(self, name: str) -> BaseFileLock:
        """Shuts out other processes. The system frees it when its holder dies, so none is ever stale."""
        return FileLock(self.folder("locks") / name)

    def today(self) -> date:
        from venuedata.times import day_of

        return day_of(time.time(), self.settings.zone)
