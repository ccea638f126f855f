"""Keeps the releases in use in memory, and follows the store and the settings file."""

import logging
import threading
from datetime import date

import sqlalchemy as sa

from recommender.ranking.options import PublishOptions
from venuedata.errors import UserError
from venuerank.results import NotFound, NotPublished
from venuerank.serving.contents import Contents
from venuerank.serving.served import Served
from venuerank.settings import read_settings
from venuerank.store.live import Pulse, read_pulse, stored_venue_ids
from venuerank.store.releases import Release, current_release, published_days, release_of
from venuerank.store.snapshots import read_aliases
from venuerank.workspace import SETTINGS_FILE, Workspace

RELEASES_IN_MEMORY = 3

log = logging.getLogger(__name__)


class Shelf:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._settings_file = workspace.home / SETTINGS_FILE
        self._options = self._settings_stamp(), workspace.settings.publish
        # By number and time of creation: a restored backup may hold another release under the same number.
        self._held: dict[tuple[int | None, int | None], tuple[Pulse, Served]] = {}
        self._lock = threading.Lock()

    def served(self, connection: sa.Connection, day: date | None) -> Served:
        """The day's release, or the current one."""
        pulse, options = read_pulse(connection), self._publish_options()
        if pulse.number is None:
            raise NotPublished("Nothing is published yet: import or crawl some venues, then `venuerank run`.")
        release = None if day is None else _release_of(connection, day)
        current = pulse.number, pulse.created
        key = current if release is None else (release.number, release.created)
        with self._lock:
            seen, served = self._held.get(key, (None, None))
            if served is None or seen != pulse or served.options is not options:
                contents = served.contents if served else self._open(connection, release)
                served = Served(contents, options, read_aliases(connection), stored_venue_ids(connection))
                self._held[key] = pulse, served
            spare = [other for other in self._held if other not in (key, current)]
            if len(self._held) > RELEASES_IN_MEMORY:
                del self._held[spare[0]]
            return served

    def _open(self, connection: sa.Connection, release: Release | None) -> Contents:
        release = release or current_release(connection)
        assert release is not None  # the pulse was read in the same transaction
        return Contents(self.workspace, release)

    def _publish_options(self) -> PublishOptions:
        if (stamp := self._settings_stamp()) != self._options[0]:
            try:
                self._options = stamp, read_settings(self._settings_file).publish
            except UserError as error:
                log.warning("Still using the earlier settings: %s", error)
                self._options = stamp, self._options[1]
        return self._options[1]

    def _settings_stamp(self) -> tuple[int, int] | None:
        try:
            status = self._settings_file.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size


def _release_of(connection: sa.Connection, day: date) -> Release:
    if (release := release_of(connection, day)) is None:
        days = published_days(connection)
        span = f"{days[-1]} to {days[0]}" if len(days) > 1 else f"only {days[0]}"
        raise NotFound(f"Nothing is published for {day} (published: {span}); see `venuerank run --day`.")
    return release
