"""A release's files in memory."""

import threading
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from recommender.history import History
from recommender.model import Model
from recommender.models.popularity import Popularity
from recommender.ranking.catalog import Catalog
from recommender.ranking.finding import Finder
from recommender.ranking.lists import STANDING
from recommender.ranking.ranker import POPULARITY
from recommender.ranking.reasons import Reasons
from recommender.text.analysis import ANALYSIS
from recommender.text.model import TextModel
from recommender.text.profiles import VenueProfiles
from venuedata.snapshot import Snapshot
from venuedata.tables import REVIEWS, frame
from venuerank import releases
from venuerank.serving.quoting import SPANS_FILE, Quoter
from venuerank.store.releases import Release
from venuerank.workspace import Workspace


@dataclass(frozen=True)
class Loaded:
    """A model, with what is remembered of its reasons and quotations."""

    model: Model
    reasons: Reasons
    quoter: Quoter


class Contents:
    """The lists and the model are read on first use."""

    def __init__(self, workspace: Workspace, release: Release) -> None:
        self.workspace = workspace
        self.release = release
        self.catalog = Catalog(releases.read_table(workspace, release, releases.VENUES).collect())
        self._model_folder = releases.model_folder(workspace, release)
        self._loaded: tuple[object, Loaded | None] = (None, None)
        self._loading = threading.Lock()
        self.finder = Finder(self.catalog)

    @cached_property
    def lists(self) -> pl.DataFrame:
        return releases.read_table(self.workspace, self.release, releases.LISTS).collect()

    def trained(self) -> Loaded | None:
        """None once retention has deleted it. Erasing a user changes its folder, and it is read again."""
        folder = self._model_folder
        if self._loaded[0] != self._stamp():
            with self._loading, self.workspace.lock(releases.LOCK):
                if self._loaded[0] != (stamp := self._stamp()):
                    self._loaded = stamp, self._ready(Model.load(folder)) if stamp else None
        return self._loaded[1]

    @cached_property
    def standing(self) -> Loaded:
        """The overall scores as a model that knows no user, for when the trained one has been deleted."""
        snapshot = Snapshot(venues=self.catalog.venues)
        text = TextModel.untrained(self.workspace.settings.text)
        history = History.of(snapshot)
        profiles = VenueProfiles.build(text, snapshot.venues, frame(REVIEWS | ANALYSIS))
        arrays = {name: self.catalog.venues[name].to_numpy() for name in STANDING}
        return self._ready(Model(POPULARITY, history, profiles, {POPULARITY: Popularity(history, arrays)}))

    def _ready(self, model: Model) -> Loaded:
        return Loaded(
            model, Reasons(model, self.catalog), Quoter(model.profiles.model, self._model_folder / SPANS_FILE)
        )

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = self._model_folder.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns
