"""Erases a person from the home."""

from collections import Counter

import sqlalchemy as sa

from venuedata.errors import UserError
from venuerank.rejects import erase_user
from venuerank.serving.erasing import forget_in_releases
from venuerank.staging import clear_staging
from venuerank.steps.crawl import crawled_user_id
from venuerank.store import schema
from venuerank.store.deleting import delete_events
from venuerank.store.findings import forget_in_signals
from venuerank.store.removals import keep_out
from venuerank.store.screenings import drop_orphaned_screenings
from venuerank.store.sightings import forget_reviewer
from venuerank.upkeep.backup import discard_killed_backup
from venuerank.workspace import Workspace


def users_meant(workspace: Workspace, source: str | None, given: list[str]) -> list[str]:
    """The ids that these ids, names or profile links may be stored under: as imported, or as crawled."""
    if source is None:
        return given
    with workspace.store.reading() as connection:
        return [id_ for who in given for id_ in (f"{source}:{who}", crawled_user_id(connection, source, who))]


def forget_users(workspace: Workspace, user_ids: list[str]) -> dict[str, int]:
    """Returns what was removed. If it is stopped halfway, running it again finishes the work."""
    erased: Counter[str] = Counter()
    for user_id in user_ids:
        erased.update(_forget(workspace, user_id))
    if not erased.total():
        raise UserError(
            "Nothing is stored for that user. Ids are as `venuerank export reviews` shows them; "
            "a crawled reviewer who has a profile link is known by that link, and not by name."
        )
    clear_staging(workspace)
    discard_killed_backup(workspace)
    workspace.store.empty_log()
    return dict(erased)


def _forget(workspace: Workspace, user_id: str) -> dict[str, int]:
    # The store goes first: a run that is training meanwhile asks it who was erased before it publishes.
    with workspace.lock("detect"), workspace.store.writing() as connection:
        reviews, checkins = schema.reviews, schema.checkins
        theirs = sa.select(reviews.c.review_id).where(reviews.c.user_id == user_id)
        review_ids = connection.scalars(theirs).all()
        crawls = sa.select(schema.loads.c.load_id).where(schema.loads.c.kind == "crawl")
        # A site may show the same review under another name later.
        keep_out(connection, "review", connection.scalars(theirs.where(reviews.c.load_id.in_(crawls))).all())
        signals = forget_in_signals(connection, user_id)
        erased = {
            "reviews": delete_events(connection, reviews, reviews.c.user_id == user_id),
            "check-ins": delete_events(connection, checkins, checkins.c.user_id == user_id),
            "signals": signals,
        }
        forget_reviewer(connection, user_id)
        drop_orphaned_screenings(connection)
        if any(erased.values()):
            keep_out(connection, "user", [user_id])
    erased["rejected rows"] = erase_user(workspace, user_id)
    erased["releases amended"] = forget_in_releases(workspace, user_id, review_ids)
    if any(erased.values()):
        with workspace.store.writing() as connection:
            keep_out(connection, "user", [user_id])
    return erased
