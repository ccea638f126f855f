"""A schema.org item to a venue."""

import re
from typing import Any

from crawler.addresses import host_of, path_of
from crawler.reading.context import Context, decimal_of, reference_of
from crawler.reading.findings import FoundVenue
from crawler.reading.items import Item, listed, term, text_of, types_of
from crawler.values.counts import parse_count
from crawler.values.hours import parse_hours

_GENERAL_TYPES = {"LocalBusiness", "FoodEstablishment", "Place", "Organization", "Product", "Thing"}
_CLOSED = re.compile(r"\s[-–—(\[]\s?(?:CLOSED|(?i:permanently closed))[)\]]?$")
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")
_MIDNIGHT = re.compile(r"0?0:00(?::00)?")


def read_venue(item: Item, context: Context) -> FoundVenue:
    graph = context.graph
    place = graph.first(item.get("location")) or {}
    given_address = item.get("address") or place.get("address")
    address = graph.first(given_address) or {"streetAddress": given_address or item.get("streetAddress")}
    parts = {name: text_of(address.get(name)) for name in _ADDRESS_PARTS}
    name = text_of(item.get("name")) or ""
    fields = {
        "name": _CLOSED.sub("", name[:300]),
        "categories": _labels([*listed(item.get("servesCuisine")), *_kinds(item)]),
        "tags": _labels([*listed(item.get("keywords")), *_amenities(item, context)]),
        "address": _address(parts),
        "city": parts["addressLocality"],
        "phone": (text_of(item.get("telephone") or address.get("telephone")) or "").removeprefix("tel:"),
        "price": text_of(item.get("priceRange")),
        "hours": context.parsed("hours", _hours(item, context), parse_hours),
        "closed": True if _CLOSED.search(name[:300]) or text_of(item.get("dissolutionDate")) else None,
        "url": context.link(item.get("url")),
        **_position(graph.first(item.get("geo") or place.get("geo")) or item, context),
        **_site_rating(item, context),
    }
    fields = {name: value for name, value in fields.items() if value not in (None, "", [])}
    return FoundVenue(fields, _key(item), _own_page(item, context), parts["streetAddress"])


def _key(item: Item) -> str | None:
    reference = reference_of(item.get("@id")) or ""
    return text_of(item.get("@key")) or (reference if reference.startswith("urn:") else None)


def _own_page(item: Item, context: Context) -> str | None:
    """The home page does not count: on a chain's own site, every branch names it."""
    links = (context.link(item.get(name)) for name in ("url", "@id", "mainEntityOfPage"))
    return next(
        (link for link in links if link and host_of(link) in context.hosts and path_of(link) != "/"), None
    )


def _address(parts: dict[str, str | None]) -> str | None:
    street, city, region, code = parts.values()
    if not street or (city and f", {city}" in street):
        return street
    return ", ".join(filter(None, [street, city, " ".join(filter(None, [region, code]))]))


def _kinds(item: Item) -> list[str]:
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind) for kind in sorted(types_of(item) - _GENERAL_TYPES))
    return [kind.replace(" Or ", " or ").replace(" And ", " and ") for kind in spaced]


def _amenities(item: Item, context: Context) -> list[Item]:
    features = context.graph.items(item.get("amenityFeature"))
    absent = ("False", "false", "no", "0")
    return [one for one in features if not any(term(str(v)) in absent for v in listed(one.get("value")))]


def _labels(values: list[Any]) -> list[str]:
    labels = (label.strip() for value in values for label in re.split("[,;|、，]", text_of(value) or ""))
    return list(dict.fromkeys(filter(None, labels)))


def _position(geo: Item, context: Context) -> dict[str, float]:
    lat, lon = decimal_of(geo.get("latitude")), decimal_of(geo.get("longitude"))
    if not lat and not lon:  # templates write 0, 0 for "not known"
        return {}
    if lat is None or lon is None or not (abs(lat) <= 90 and abs(lon) <= 180):
        context.skipped["unreadable position"] += 1
        return {}
    return {"lat": float(lat), "lon": float(lon)}


def _site_rating(item: Item, context: Context) -> dict[str, Any]:
    rating = context.graph.first(item.get("aggregateRating")) or {}
    count = text_of(rating.get("ratingCount")) or text_of(rating.get("reviewCount"))
    return {
        "site_rating": context.rating(item.get("aggregateRating")),
        "site_rating_count": context.parsed("count", count, parse_count),
    }


def _hours(item: Item, context: Context) -> str | None:
    """Both of schema.org's forms as one text. Hours for a holiday or season yield to the regular ones."""
    given = [*listed(item.get("openingHoursSpecification")), *listed(item.get("openingHours"))]
    periods = [period for period in context.graph.items(given) if period.get("dayOfWeek")]
    regular = [period for period in periods if not (period.get("validFrom") or period.get("validThrough"))]
    today = f"{context.now:%Y-%m-%d}"
    current = [
        period
        for period in periods
        if (text_of(period.get("validFrom")) or "")[:10]
        <= today
        <= (text_of(period.get("validThrough")) or "9")
    ]
    texts = filter(None, (text_of(one) for one in given if type(one) is str))
    return "; ".join([_period(period) for period in regular or current] or texts) or None


def _period(period: Item) -> str:
    days = (reference_of(day) or text_of(day) or "" for day in listed(period["dayOfWeek"]))
    opens, closes = (text_of(period.get(end)) or "" for end in ("opens", "closes"))
    # By the convention that search engines set, midnight to midnight is a day off.
    is_closed = not (opens or closes) or (_MIDNIGHT.fullmatch(opens) and _MIDNIGHT.fullmatch(closes))
    opens, closes = (re.sub(r"(?<=\d\d:\d\d)(?:Z|[-+]\d\d:?\d\d)$", "", end) for end in (opens, closes))
    names = ",".join(term(day).rpartition("#")[2] for day in days)
    return f"{names} off" if is_closed else f"{names} {opens}-{closes}"
