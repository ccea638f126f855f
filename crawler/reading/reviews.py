"""A schema.org item to a review. The reviewer's name goes no further than here."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from crawler.addresses import path_of, resolve, subject_of
from crawler.reading.context import Context, reference_of
from crawler.reading.findings import FoundReview
from crawler.reading.items import Item, text_of
from crawler.values.dates import parse_date

_ANONYMOUS = frozenset(Path(__file__).with_name("anonymous.txt").read_text("utf-8").splitlines())
_WEB_ADDRESS = re.compile(r"https?://|/\w")


def read_review(item: Item, context: Context) -> FoundReview | None:
    """None if it has neither a rating nor a text."""
    rating = context.rating(item.get("reviewRating") or (item if "ratingValue" in item else None))
    text = _first_text(item, "reviewBody", "description", "text", "headline", "name")
    if rating is None and text is None:
        context.skipped["empty review"] += 1
        return None
    name, profile = _author(item.get("author") or item.get("creator"), context)
    name_id = name and context.pseudonym(reviewer_key(name))
    user_id = context.pseudonym(_profile_key(profile)) if profile else name_id
    written = date_text(item)
    date = parse_date(written, context.now, context.language, context.day_first) if written else None
    if written and date is None:
        context.skipped["unreadable date"] += 1
    key, url = _permalink(item, profile, context)
    return FoundReview(key, user_id, name_id, date, rating, text, url or context.first_page)


def date_text(item: Item) -> str | None:
    return _first_text(item, "datePublished", "dateCreated", "dateModified")


def reviewer_key(name_or_profile: str) -> str:
    """What is hashed for a reviewer. It is the same for each spelling of a name or of a profile link."""
    given = name_or_profile.strip()
    if _WEB_ADDRESS.match(given) and (link := resolve("http://host/", given)):
        return _profile_key(link)
    return " ".join(unicodedata.normalize("NFKC", given).casefold().split())


def _profile_key(link: str) -> str:
    return path_of(link).rstrip("/")


def _first_text(item: Item, *names: str) -> str | None:
    for name in names:
        if name in item and (text := text_of(item[name])):
            return text
    return None


def _author(value: Any, context: Context) -> tuple[str | None, str | None]:
    """The display name and the profile link."""
    person = context.graph.first(value) or {"name": value}
    name = _first_text(person, "name", "alternateName", "givenName", "@text")
    profile = None
    for field in ("url", "@id", "sameAs"):
        if field in person and (profile := _profile(person[field], context)):
            break
    if name and not profile and _WEB_ADDRESS.match(name):
        name, profile = None, _profile(name, context)
    context.people.update(filter(None, (name, profile)))
    return None if name is None or name.casefold() in _ANONYMOUS else name, profile


def _profile(value: Any, context: Context) -> str | None:
    """A link to the page itself or to a home page is a placeholder, which all reviewers would share."""
    link = context.link(value)
    if link is None or path_of(link) == "/" or (context.url and subject_of(link) == context.subject):
        return None
    return link


def _permalink(item: Item, profile: str | None, context: Context) -> tuple[str | None, str | None]:
    """The site's own key for the review, and the review's address."""
    key = _first_text(item, "@key", "identifier")
    key = key and f"id:{key}"
    for field in ("url", "@id"):
        if field not in item or not (reference := reference_of(item[field])):
            continue
        link = resolve(context.base, reference)
        anchor = reference.partition("#")[2]
        if link is None:
            key = key or (f"#{anchor}" if anchor else f"id:{reference}" if field == "@id" else None)
        elif link != profile and path_of(link) != "/" and subject_of(link) != context.subject:
            url = link + (f"#{anchor}" if anchor else "")
            return key or f"url:{path_of(url)}", url
        elif anchor and link != profile:
            return key or f"#{anchor}", f"{link}#{anchor}"
    return key, None
