"""CSS recipes, which give the schema.org items that a site should have marked up."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning

from crawler.options import Pick, Recipe, ReviewRecipe, VenueRecipe
from crawler.reading.items import Item
from crawler.reading.text import element_text, tidy

warnings.filterwarnings("ignore", category=UnusualUsageWarning)  # such as XHTML, which reads well as HTML


def read_recipe(html: str, recipe: Recipe) -> list[Item]:
    """Venues, each with its reviews. One with `@subject` describes whichever venue the page is about."""
    page = BeautifulSoup(html, "lxml", multi_valued_attributes=None)
    rules = recipe.venue or VenueRecipe()
    elements = page.select(rules.each) if rules.each else []
    if len(elements) > 1:
        return [_venue(element, element, rules, recipe.review) for element in elements]
    element = elements[0] if elements else None if rules.each else page
    return [{**_venue(element, page, rules, recipe.review), "@subject": True}]


def _venue(element: Tag | None, around: Tag, rules: VenueRecipe, reviews: ReviewRecipe | None) -> Item:
    def one(pick: Pick | None, attribute: str | None = None) -> str | None:
        return next(_values(element, pick, attribute), None)

    closed = element is not None and rules.closed and any(True for _ in _found(element, rules.closed, None))
    return {
        "@key": one(rules.id),
        "name": one(rules.name),
        "url": one(rules.url, "href"),
        "servesCuisine": list(_values(element, rules.categories)),
        "keywords": list(_values(element, rules.tags)),
        "address": {"streetAddress": one(rules.address), "addressLocality": one(rules.city)},
        "geo": {"latitude": one(rules.lat), "longitude": one(rules.lon)},
        "telephone": one(rules.phone),
        "priceRange": one(rules.price),
        "openingHours": list(_values(element, rules.hours)),
        "aggregateRating": {
            **_rating(one(rules.rating), rules.scale),
            "ratingCount": one(rules.rating_count),
        },
        "@closed": bool(closed) if rules.closed else None,
        "review": [_review(review, reviews) for review in around.select(reviews.each)] if reviews else [],
    }


def _review(element: Tag, rules: ReviewRecipe) -> Item:
    def one(pick: Pick | None, attribute: str | None = None) -> str | None:
        return next(_values(element, pick, attribute), None)

    return {
        "@key": one(rules.id),
        "url": one(rules.url, "href"),
        "author": {"name": one(rules.author), "url": one(rules.profile, "href")},
        "datePublished": one(rules.date, "datetime"),
        "reviewRating": _rating(one(rules.rating), rules.scale),
        "reviewBody": " ".join(_values(element, rules.text)),
    }


def _rating(value: str | None, scale: tuple[float, float] | None) -> dict[str, Any]:
    worst, best = scale or (None, None)
    return {"ratingValue": value, "worstRating": worst, "bestRating": best}


def _values(element: Tag | None, pick: Pick | None, usual: str | None = None) -> Iterator[str]:
    return filter(None, _found(element, pick, usual) if element is not None and pick else ())


def _found(element: Tag, pick: Pick, usual: str | None) -> Iterator[str]:
    """`usual` is the attribute that holds this kind of value, on an element that has it."""
    for match in element.css.iselect(pick.css) if pick.css else [element]:
        attribute = pick.attribute or next((name for name in (usual, "content") if name in match.attrs), None)
        if attribute and attribute not in match.attrs:
            continue
        text = tidy(str(match[attribute])) if attribute else _text(match)
        if not pick.pattern:
            yield text
        elif found := re.search(pick.pattern, text):
            yield (found[1] if found.re.groups else found[0]) or ""


def _text(element: Tag) -> str:
    return tidy(element.string) if element.string is not None else element_text(element.decode_contents())
