"""Yelp's dataset files, whose shapes changed with nearly every release since 2012."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import Any

from crawler.files.objects import Object, Objects, object_sheets
from crawler.files.sheets import Sheet

MAX_CHECKINS_AN_HOUR = 100_000  # of the week, over all years; the busiest venue has some thousands

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_OWN_KEYS = {"useful", "votes", "likes", "compliment_count", "neighborhoods", "checkin_info", "postal_code"}
_TRUE_IN_TEXT = re.compile(r"'?([\w-]+)'?: True")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def yelp_sheets(name: str, first: Object, objects: Objects) -> list[Sheet]:
    """Empty unless the first object is Yelp's. The release of 2012 has all types in one file, users first."""
    if first.get("type") in ("user", "business", "review") and first.keys() & {"votes", "schools"}:
        kinds = ["business", "review"] if "url" in first or "schools" in first else [first["type"]]
    elif _is_yelps(first):
        kinds = [_kind(first)]
    else:
        return []
    return [
        sheet
        for kind in kinds
        if kind in _READERS
        for sheet in object_sheets(
            f"{name} ({kind})" if len(kinds) > 1 else name, partial(_rows, objects, kind)
        )
    ]


def _is_yelps(item: Object) -> bool:
    if "business_id" not in item or not item.keys() & {"date", "time", "name", "checkin_info"}:
        return False
    is_checkins = item.keys() <= {"business_id", "date", "time", "type", "checkin_info"}
    yelps_id = re.fullmatch(r"[\w-]{22}", str(item["business_id"]))
    return bool(is_checkins or yelps_id or item.keys() & _OWN_KEYS or {"is_open", "stars"} <= item.keys())


def _kind(item: Object) -> str:
    return "review" if item.keys() & {"text", "user_id"} else "business" if "name" in item else "checkin"


def _rows(objects: Objects, kind: str) -> Iterator[tuple[int, Any]]:
    for number, item in objects():
        if not isinstance(item, dict):
            yield number, item
        elif item.get("type") not in ("user", "review" if kind == "business" else "business"):
            yield from ((number, row) for row in _READERS[kind](item))


def _business(item: Object) -> Iterator[Object]:
    attributes = _attributes(item.get("attributes"))
    level = str(attributes.get("RestaurantsPriceRange2") or attributes.get("Price Range"))
    categories = item.get("categories")
    translated = {
        "categories": _split_categories(categories) if isinstance(categories, str) else categories,
        "address": item.get("address") or str(item.get("full_address") or "").replace("\n", ", "),
        "tags": sorted(
            _WORD_BREAK.sub(" ", tag).lower().removeprefix("restaurants ") for tag in _tags(attributes)
        ),
        "price": "$" * int(level) if level in ("1", "2", "3", "4") else None,
        "hours": _hours(item.get("hours")),
        "is_open": item.get("is_open", item.get("open")),
    }
    others = {key: value for key, value in item.items() if key not in ("attributes", "type")}
    yield others | {key: value for key, value in translated.items() if value not in (None, "", [])}


def _split_categories(text: str) -> list[str]:
    """Two of Yelp's categories have commas of their own."""
    return re.split(r", (?!Wine & Spirits|Mags, Music|Music & Video|Vintage & Consignment)", text)


def _attributes(given: Any) -> Object:
    """A mapping, or in 2017 a list of "Name: value"."""
    if isinstance(given, list):
        return {name: value for name, _, value in (str(line).partition(": ") for line in given)}
    return given if isinstance(given, dict) else {}


def _tags(attributes: Object) -> Iterator[str]:
    """What is true of the venue, such as `OutdoorSeating`, or `romantic` within its ambience."""
    for name, value in attributes.items():
        if name.startswith(("Business", "Accepts", "Parking", "BestNights", "Payment")):
            continue  # no occasion asks for a garage or for bitcoin
        if str(value) == "True":
            yield name
        elif str(value).startswith("{"):
            yield from _TRUE_IN_TEXT.findall(str(value))


def _hours(given: Any) -> Any:
    """Reads {"Monday": "7:0-15:0"}, {"Monday": {"open": ..., "close": ...}} and ["Monday 7:0-15:0"]."""
    if isinstance(given, list):
        given = {day: span for day, _, span in (str(line).partition(" ") for line in given)}
    if not isinstance(given, dict):
        return given
    rules = []
    for day in filter(given.get, _DAYS):
        span = given[day]
        span = f"{span.get('open')}-{span.get('close')}" if isinstance(span, dict) else str(span)
        span = re.sub(r"\b\d\b", r"0\g<0>", span)
        rules.append(f"{day} {'00:00-24:00' if span == '00:00-00:00' else span}")
    return ", ".join(rules)


def _review(item: Object) -> Iterator[Object]:
    yield item | {"date": _in_utc(item.get("date"))}


def _checkins(item: Object) -> Iterator[Object]:
    """Since 2019 they are listed by time. Before, they were counted by hour of the week, and have no date."""
    venue = {"business_id": item.get("business_id")}
    when = item.get("date") or item.get("time") or item.get("checkin_info")
    times = when.split(",") if isinstance(when, str) else repeat(None, _total(when))
    yield from (venue | {"date": _in_utc(time) or ""} for time in times)


def _total(counts: Any) -> int:
    """Adds up {"9-5": 2}, {"Friday": {"21:00": 2}} or ["Fri-21:2"]."""
    if isinstance(counts, dict | list):
        return sum(map(_total, counts.values() if isinstance(counts, dict) else counts))
    count = str(counts).rpartition(":")[2]
    return min(int(count[:9]), MAX_CHECKINS_AN_HOUR) if count.isdecimal() else 0


def _in_utc(time: Any) -> Any:
    """Yelp's times of day are UTC, and do not say so."""
    return f"{time}Z" if isinstance(time, str) and re.search(r" \d\d:\d\d:\d\d$", time) else time


_READERS: dict[str, Callable[[Object], Iterator[Object]]] = {
    "business": _business,
    "review": _review,
    "checkin": _checkins,
}
