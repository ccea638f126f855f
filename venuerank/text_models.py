"""The home's text models: which one a day uses, and when a new one is due."""

import hashlib
import json
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.saving import FORMAT
from recommender.text.wordlists import LISTS
from venuerank.atomic import atomically, discard
from venuerank.store.analyses import drop_analyses_except, drop_orphaned_analyses
from venuerank.workspace import Workspace

LOCK = "understand"
LIFETIME = timedelta(days=7)
GROWTH = 0.25  # share by which the corpus, or its rated part, may change before a model is refitted
KEPT_DAYS = 2  # most recently run, whose models `prune_text_models` keeps beside that of the latest day


@dataclass(frozen=True)
class Origin:
    """What a text model is fitted from."""

    day: str
    recipe: str  # a digest of the settings and the word lists
    corpus: str  # a digest of the texts and their stars
    texts: int
    rated: int

    @property
    def name(self) -> str:
        return f"{self.day}-{_digest((self.recipe + self.corpus).encode())}"

    def serves(self, wanted: "Origin") -> bool:
        age = date.fromisoformat(wanted.day) - date.fromisoformat(self.day)
        if self.recipe != wanted.recipe or age.days < 0:
            return False
        sizes = (self.texts, wanted.texts), (self.rated, wanted.rated)
        alike = all(abs(now - then) <= GROWTH * then for then, now in sizes)
        return self.corpus == wanted.corpus or (age < LIFETIME and alike)


def origin_of(day: date, options: TextOptions, corpus: pl.DataFrame) -> Origin:
    lists = b"".join(path.read_bytes() for path in sorted(LISTS.rglob("*.toml")))
    ordered = corpus.sort("text_hash", "rating")
    return Origin(
        day.isoformat(),
        _digest(f"{FORMAT}{options.model_dump_json()}".encode() + lists),
        _digest(
            ordered["text_hash"].to_numpy().tobytes() + ordered["rating"].fill_null(0).to_numpy().tobytes()
        ),
        len(corpus),
        corpus["rating"].count(),
    )


def find_text_model(workspace: Workspace, wanted: Origin) -> Path | None:
    """The newest model that still serves. None was fitted on a later day."""
    stored = (
        Origin(**json.loads(path.read_bytes())) for path in _models(workspace).glob("[0-9]*/origin.json")
    )
    serving = [origin for origin in stored if origin.serves(wanted)]
    newest = max(serving, key=lambda origin: (origin.day, origin.texts, origin.name), default=None)
    return _models(workspace) / newest.name if newest else None


def keep_text_model(workspace: Workspace, model: TextModel, origin: Origin) -> Path:
    folder = _models(workspace) / origin.name
    with atomically(folder) as draft:
        model.save(draft)
        (draft / "origin.json").write_text(json.dumps(asdict(origin)))
    return folder


def assign_text_model(workspace: Workspace, day: date, folder: Path) -> None:
    """The day's later steps all use this model, whatever is fitted in the meantime."""
    with atomically(_models(workspace) / f"day-{day}") as draft:
        draft.write_text(folder.name)


def assigned_text_model(workspace: Workspace, day: date) -> Path | None:
    marker = _models(workspace) / f"day-{day}"
    return _models(workspace) / marker.read_text() if marker.exists() else None


def latest_text_model(workspace: Workspace) -> TextModel | None:
    """That of the latest day that has been understood."""
    marker = max(_models(workspace).glob("day-*"), default=None)
    return TextModel.load(_models(workspace) / marker.read_text()) if marker else None


def prune_text_models(workspace: Workspace) -> None:
    """Deletes the models that no run is likely to want, and their analyses. Releases hold their own."""
    with workspace.lock(LOCK):
        markers = sorted(_models(workspace).glob("day-*"))
        kept = {*markers[-1:], *sorted(markers, key=lambda path: path.stat().st_mtime_ns)[-KEPT_DAYS:]}
        names = {marker.read_text() for marker in kept}
        for path in sorted(_models(workspace).iterdir(), key=Path.is_dir):  # markers before what they name
            if path not in kept and path.name not in names:
                discard(path)
        with workspace.store.writing() as connection:
            drop_analyses_except(connection, names)
            drop_orphaned_analyses(connection)


def _models(workspace: Workspace) -> Path:
    return workspace.folder("text-models")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
