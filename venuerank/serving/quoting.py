"""Quotes from the store's own text, so a review that has been removed, flagged or reworded is not quoted."""

import sqlalchemy as sa

from recommender.text.model import TextModel
from venuerank.results import Quotation
from venuerank.store.live import quotable

REMEMBERED_SENTENCES = 100_000

Passage = tuple[str | None, str]  # a review's id and the topic of one of its sentences


class Quoter:
    """Finding a topic's sentence takes longer than ranking does, so it is remembered for each wording."""

    def __init__(self, model: TextModel) -> None:
        self._model = model
        self._sentences: dict[tuple[int, str], str | None] = {}

    def quote(self, connection: sa.Connection, passages: set[Passage]) -> dict[Passage, Quotation]:
        wordings = quotable(connection, {review_id for review_id, _ in passages if review_id})
        stored = [(id_, topic) for id_, topic in passages if id_ is not None and id_ in wordings]
        sentences = self._sentences_for([(wordings[id_].text, topic) for id_, topic in stored])
        return {
            (id_, topic): Quotation(id_, sentence, wordings[id_].url)
            for (id_, topic), sentence in zip(stored, sentences, strict=True)
            if sentence
        }

    def _sentences_for(self, wanted: list[tuple[str, str]]) -> list[str | None]:
        if len(self._sentences) > REMEMBERED_SENTENCES:
            self._sentences = {}
        known = self._sentences  # another thread may start afresh meanwhile
        if new := [(text, topic) for text, topic in wanted if (hash(text), topic) not in known]:
            found = self._model.quotes([text for text, _ in new], [topic for _, topic in new])
            known.update(zip(((hash(text), topic) for text, topic in new), found, strict=True))
        return [known[hash(text), topic] for text, topic in wanted]
