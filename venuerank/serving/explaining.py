"""Why a venue ranks where it does, and what has changed since an earlier day."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
import sqlalchemy as sa

from recommender.model import Model
from recommender.query import Query
from recommender.ranking import filters
from recommender.ranking.catalog import folded
from recommender.ranking.ranker import POPULARITY, Ranking
from venuedata.times import day_end
from venuerank.results import Change, Evidence, Explanation, NotFound, Part
from venuerank.serving import answers
from venuerank.serving.cards import SCORE_DIGITS
from venuerank.serving.served import REMOVED, Served
from venuerank.store.discounts import discounts_by_cause

# The parts of the overall score, by their columns.
STANDING = {"visitors": "visitors", "quality": "rating and sentiment", "signals": "signals"}
COUNTS = {
    "reviews": "Reviews counted",
    "reviews_discounted": "Reviews discounted",
    "checkins": "Check-ins counted",
    "checkins_discounted": "Check-ins discounted",
}
SUGGESTIONS = 5
NOTICEABLE = 0.005  # a smaller change in a rating or a score does not show in two decimals


def meant(served: Served, id_or_name: str) -> int:
    if (venue := served.number(id_or_name)) is not None:
        return venue
    catalog = served.catalog
    found = served.contents.finder.search(id_or_name, None, ~served.unpublished[REMOVED], SUGGESTIONS)
    named = [venue for venue in found if folded(catalog.title(venue)) == folded(id_or_name)]
    if len(named) == 1:
        return named[0]
    choices = ", ".join(f"{catalog.ids[venue]} ({catalog.title(venue)})" for venue in named or found)
    if named:
        raise NotFound(f'Several venues are named "{id_or_name}"; give an id, such as {choices}.')
    hint = f"; the closest are {choices}" if found else ""
    raise NotFound(f'The release of {served.release.day} has no venue "{id_or_name}"{hint}.')


def explain(
    connection: sa.Connection,
    served: Served,
    venue: int,
    query: Query,
    name: str | None,
    *,
    earlier: Served | None,
    live: bool,
) -> Explanation:
    loaded, ranking = answers.rank(connection, served, query, name, live=live)
    row = served.catalog.row(venue)
    left_out = filters.reason_for(ranking.left_out, venue)
    place = None if left_out else int(np.searchsorted(ranking.candidates, venue))
    until = day_end(served.release.day, served.contents.workspace.settings.zone)
    causes = discounts_by_cause(connection, served.ids_of(venue), until)
    return Explanation(
        venue_id=row["venue_id"],
        name=row["name"],
        day=served.release.day,
        list=ranking.label,
        rank=None if place is None else _rank(ranking, place),
        ranked=len(ranking.candidates),
        left_out=left_out,
        score=None if place is None else round(float(ranking.scores[place]), SCORE_DIGITS),
        parts=() if place is None else _parts(loaded.model, row, ranking, place),
        evidence=Evidence(**{field.name: row[field.name] for field in fields(Evidence)}),
        discounted_by=tuple(Part(cause, count) for cause, count in causes),
        change=_change(earlier, served, venue) if earlier else None,
    )


def _rank(ranking: Ranking, place: int) -> int:
    scores = ranking.scores
    return 1 + int(
        np.count_nonzero(scores > scores[place]) + np.count_nonzero(scores[:place] == scores[place])
    )


def _parts(model: Model, row: dict[str, Any], ranking: Ranking, place: int) -> tuple[Part, ...]:
    if ranking.model == POPULARITY:
        worths = {label: row[column] for column, label in STANDING.items()}
    else:
        parts = model.parts(ranking.situation, ranking.candidates[place : place + 1], ranking.model)
        worths = {name: float(part.worth[0]) for name, part in parts.items()}
    worths |= {name: float(weights[place]) for name, weights in ranking.weights.items()}
    if abs(rest := float(ranking.scores[place]) - sum(worths.values())) >= NOTICEABLE:
        disliked = ranking.candidates[place] in ranking.situation.disliked
        worths["the user's own bad review" if disliked else "baseline"] = rest
    return tuple(Part(name, round(worth, SCORE_DIGITS)) for name, worth in worths.items())


def _change(earlier: Served, served: Served, venue: int) -> Change:
    before = earlier.number(served.catalog.ids[venue])
    if before is None:
        return Change(earlier.release.day, None, ("It was not known then.",))
    ranks = earlier.rank_of(before), served.rank_of(venue)
    lines = list(_differences(earlier.catalog.row(before), served.catalog.row(venue)))
    if ranks[0] != ranks[1]:
        was, now = (
            f"rank {rank:,}" if rank else f"no rank ({reason})"
            for rank, reason in zip(ranks, (earlier.left_out(before), served.left_out(venue)), strict=True)
        )
        cause = ", because other venues moved" if all(ranks) and not lines else ""
        lines.insert(0, f"In the overall list it went from {was} to {now}{cause}.")
    return Change(earlier.release.day, ranks[0], tuple(lines) or ("Nothing changed.",))


def _differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for column, label in COUNTS.items():
        if before[column] != now[column]:
            yield f"{label} went from {before[column]:,} to {now[column]:,}."
    if before["rating"] != now["rating"]:
        was, is_now = ("none" if row["rating"] is None else f"{row['rating']:.2f}" for row in (before, now))
        yield f"Its rating went from {was} to {is_now}."
    for column, label in STANDING.items():
        if abs(difference := now[column] - before[column]) >= NOTICEABLE:
            yield f"Its score for {label} {'rose' if difference > 0 else 'fell'} by {abs(difference):.2f}."
