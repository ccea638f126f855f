"""What the readers of venues and reviews need to know about the page, and the values that both read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from crawler.addresses import first_page, resolve, subject_of
from crawler.reading.items import Graph, Item, listed, text_of
from crawler.reading.text import tidy
from crawler.values.counts import parse_decimal
from crawler.values.ratings import parse_rating

Value = TypeVar("Value")


@dataclass
class Context:
    url: str  # canonical
    base: str
    graph: Graph
    language: str | None
    now: datetime
    hosts: frozenset[str]  # the source's
    pseudonym: Callable[[str], str]
    skipped: Counter[str]
    day_first: bool | None = None
    people: set[str] = field(default_factory=set)  # reviewers' names and profile links

    @cached_property
    def subject(self) -> str:
        return subject_of(self.url)

    @cached_property
    def first_page(self) -> str | None:
        """Where to send a reader. It stays the same as reviews move on to later pages."""
        return first_page(self.url) or None

    def link(self, value: Any) -> str | None:
        reference = reference_of(value)
        return resolve(self.base, reference) if reference else None

    def parsed(self, what: str, text: str | None, parse: Callable[[str], Value | None]) -> Value | None:
        value = None if text is None else parse(text)
        if text is not None and value is None:
            self.skipped[f"unreadable {what}"] += 1
        return value

    def rating(self, value: Any) -> float | None:
        """A Rating, or the bare value that some sites put in its place."""
        item: Item = self.graph.first(value) or {"ratingValue": value}
        text = text_of(item.get("ratingValue"))
        if text is None:
            return None
        rating = parse_rating(text, decimal_of(item.get("worstRating")), decimal_of(item.get("bestRating")))
        if rating is None and parse_decimal(text) != 0:
            self.skipped["unreadable rating"] += 1
        return rating


def decimal_of(value: Any) -> float | None:
    if value is None or (type(value) is int and abs(value) < 2**53):
        return value
    return parse_decimal(text_of(value) or "")


def reference_of(value: Any) -> str | None:
    """An address or id as it was written."""
    for one in listed(value):
        one = one.get("@id") if type(one) is dict else one
        if type(one) is str and (reference := tidy(one)) and not reference.startswith("_:"):
            return reference.replace("&amp;", "&")
    return None
