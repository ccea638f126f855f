"""Publishes the day's staged model, with its shared lists, as a release."""

from datetime import date
from itertools import chain
from typing import Any

import polars as pl

from recommender.model import Model
from recommender.ranking.catalog import Catalog
from recommender.ranking.lists import shared_lists, with_ranks, with_standing
from recommender.ranking.ranker import OVERALL
from recommender.ranking.reasons import Reasons
from venuedata.times import day_end
from venuerank import releases
from venuerank.serving.erasing import forget_since_training
from venuerank.serving.exports import write_current_lists
from venuerank.serving.quoting import SPANS_FILE, Quoter
from venuerank.staging import Staged, staged
from venuerank.steps.recording import recorded
from venuerank.store import schema
from venuerank.store.releases import Release, next_number, register
from venuerank.store.snapshots import read_checkins, read_reviews
from venuerank.workspace import Workspace


def publish(workspace: Workspace, day: date) -> dict[str, Any]:
    with recorded(workspace, "publish", day) as counts:
        with staged(workspace, day) as trained:
            release = _add_release(workspace, day, trained)
        write_current_lists(workspace)
        figures = release.summary
        counts.update(
            release=release.number, model=release.model, venues=figures["ranked"], lists=figures["lists"]
        )
    return counts


def _add_release(workspace: Workspace, day: date, trained: Staged) -> Release:
    """The folder is whole before the store names it, so a reader never finds half a release."""
    model = Model.load(trained.folder)
    catalog = _catalog(workspace, day, model, trained)
    lists = shared_lists(model, catalog, workspace.settings.publish)
    spans = _quotation_spans(workspace, model, catalog)
    with workspace.lock(releases.LOCK):
        with workspace.store.reading() as connection:
            files = next_number(connection), trained.folder, with_ranks(catalog, lists), lists
            with releases.writing_release(workspace, *files) as copy:
                spans.write_parquet(copy / SPANS_FILE)
                forget_since_training(connection, model, copy)
        with workspace.store.writing() as connection:
            return register(
                connection,
                day,
                backfill=workspace.backfill,
                model=trained.model,
                started_from=trained.started_from,
                load_id=trained.load_id,
                summary=trained.summary | _figures(model, catalog, lists),
            )


def _catalog(workspace: Workspace, day: date, model: Model, trained: Staged) -> Catalog:
    """Counts only the events that training could see."""
    until = day_end(day, workspace.settings.zone)
    with workspace.store.reading() as connection:
        reviews = read_reviews(connection, until, schema.reviews.c.load_id <= trained.load_id, text=False)
        checkins = read_checkins(connection, until, schema.checkins.c.load_id <= trained.load_id)
    return Catalog.counted(with_standing(model), reviews, checkins)


def _quotation_spans(workspace: Workspace, model: Model, catalog: Catalog) -> pl.DataFrame:
    reasons = chain.from_iterable(map(Reasons(model, catalog).reputation, range(len(catalog))))
    passages = [(reason.review_id, reason.topic) for reason in reasons if reason.review_id]
    with workspace.store.reading() as connection:
        return Quoter(model.profiles.model).prepare(connection, passages)


def _figures(model: Model, catalog: Catalog, lists: pl.DataFrame) -> dict[str, int]:
    events = catalog.venues.select("reviews", "reviews_discounted", "checkins", "checkins_discounted")
    return {
        "venues": len(catalog),
        "ranked": lists.filter(list=OVERALL).height,
        "users": len(model.history.user_ids),
        **events.sum().row(0, named=True),
        "lists": lists["list"].n_unique(),
    }
