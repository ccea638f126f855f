"""Ranks for one query, with the events that the release could not see."""

import sqlalchemy as sa

from recommender.models.registry import model_names
from recommender.parameters import ParameterError, parse_text
from recommender.query import Query
from recommender.ranking.notes import notes_on
from recommender.ranking.ranker import Ranker, Ranking
from venuedata.counting import counted
from venuedata.times import day_end
from venuerank.results import Recommendations
from venuerank.serving.cards import ranked_cards
from venuerank.serving.contents import Loaded
from venuerank.serving.served import Served
from venuerank.store.live import unseen_visits


def parse_model(value: str | None) -> str | None:
    name = parse_text("model", value)
    if name is not None and name not in model_names():
        raise ParameterError("model", f'there is no "{name}"; choose from {", ".join(model_names())}')
    return name


def rank(
    connection: sa.Connection, served: Served, query: Query, name: str | None, *, live: bool
) -> tuple[Loaded, Ranking]:
    """`live` joins the user's events that were stored since the release to their history."""
    stored = []
    if live and query.user_id is not None:
        until = day_end(served.release.day, served.contents.workspace.settings.zone)
        stored = unseen_visits(connection, query.user_id, served.release.load_id, until)
    loaded = served.loaded_for(query, name)
    ranker = Ranker(loaded.model, served.catalog, served.unpublished, served.options.town_km)
    return loaded, ranker.rank(served.with_visits(query, stored), name)


def recommend(
    connection: sa.Connection, served: Served, query: Query, name: str | None, *, live: bool
) -> Recommendations:
    loaded, ranking = rank(connection, served, query, name, live=live)
    reasons = loaded.reasons.of(ranking, served.concealed)
    passages = {(reason.review_id, reason.topic) for own in reasons for reason in own}
    venues = ranked_cards(served.catalog, ranking, reasons, loaded.quoter.quote(connection, passages))
    notes = [*_notes_on_release(served, query, name), *notes_on(ranking, served.catalog)]
    release = served.release
    return Recommendations(release.day, ranking.label, release.number, ranking.model, venues, tuple(notes))


def _notes_on_release(served: Served, query: Query, name: str | None) -> list[str]:
    notes = []
    if name is None and (refused := served.release.summary.get("refused")):
        notes.append(f"This release ranks by popularity, because its model was refused: {refused}")
    if unknown := [visit.venue_id for visit in query.recent if served.number(visit.venue_id) is None]:
        notes.append(
            f'Passed over {counted(len(unknown), "unknown venue")} in recent, such as "{unknown[0]}".'
        )
    return notes
