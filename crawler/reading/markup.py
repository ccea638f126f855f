"""Picks the venues out of a page's items, and gives each its reviews."""

from collections import defaultdict
from pathlib import Path

from crawler.reading.context import Context
from crawler.reading.findings import FoundVenue
from crawler.reading.items import Graph, Item, Placed, text_of, types_of
from crawler.reading.mentions import PageVenues
from crawler.reading.reviews import date_text, read_review
from crawler.reading.text import folded
from crawler.reading.venues import read_venue
from crawler.values.dates import evident_order

_BUSINESSES, _PLACES = (
    frozenset(Path(__file__).with_name(f"{kind}_types.txt").read_text("utf-8").split())
    for kind in ("venue", "place")
)
_VENUES = _BUSINESSES | _PLACES
_REVIEWS = frozenset({"Review", "UserReview", "CriticReview", "Recommendation"})
_OTHER_SUBJECTS = frozenset({"Product", "Book", "Movie", "Recipe", "SoftwareApplication", "Course"})
_BYSTANDERS = frozenset(
    {"author", "publisher", "seller", "brand", "provider", "organizer", "sponsor", "worksFor", "affiliation"}
    | {"parentOrganization", "branchOf", "copyrightHolder", "hiringOrganization", "manufacturer"}
)


def find_venues(recipe_items: list[Item], context: Context) -> list[FoundVenue]:
    _attach_ratings(context.graph)
    reviews = _reviews_by_subject(context.graph)
    dated = [*reviews.values(), *(item["review"] for item in recipe_items)]
    context.day_first = evident_order(date_text(review) or "" for some in dated for review in some)
    venues = PageVenues(context)
    for item in _venue_items(context, reviews):
        venues.add(_read(item, reviews.pop(id(item), []), context))
    for item in recipe_items:
        venue = _read(item, item["review"], context)
        if item["@closed"] is not None:
            venue.fields["closed"] = item["@closed"]
        venues.add(venue, about_subject="@subject" in item)
    if loose := reviews.get(id(None)):
        venues.add(_read({}, loose, context), about_subject=True)
    return venues.finished()


def _read(item: Item, reviews: list[Item], context: Context) -> FoundVenue:
    venue = read_venue(item, context)
    venue.reviews = [review for given in reviews if (review := read_review(given, context))]
    # A key that different reviews share, or a profile that different names share, is a placeholder.
    holders = defaultdict(set)
    for review in venue.reviews:
        holders[review.key].add((review.text, review.name_id))
        holders[review.user_id].add((None, review.name_id))
    for review in venue.reviews:
        review.key = review.key if len(holders[review.key]) == 1 else None
        review.user_id = review.user_id if len(holders[review.user_id]) == 1 else review.name_id
    return venue


def _held_reviews(graph: Graph) -> list[tuple[Item, Item | None]]:
    """Each review once, with the item that holds it."""
    subjects: dict[int, tuple[Item, Item | None]] = {}
    for item, types, role, owner in graph.placed:
        if role in ("review", "reviews") and not types <= _REVIEWS:
            continue
        if role in ("review", "reviews") or not types.isdisjoint(_REVIEWS):
            review = graph.resolved(item)
            if owner is not None or id(review) not in subjects:
                subjects[id(review)] = review, owner and graph.resolved(owner)
    return list(subjects.values())


def _attach_ratings(graph: Graph) -> None:
    for item, types, _, _ in graph.placed:
        if "AggregateRating" in types and (rated := graph.first(item.get("itemReviewed"))):
            rated.setdefault("aggregateRating", item)


def _reviews_by_subject(graph: Graph) -> dict[int, list[Item]]:
    """By the `id()` of what they are about, which is None for those that do not say."""
    other_subject = any(placed.types & _OTHER_SUBJECTS for placed in graph.placed if placed.owner is None)
    businesses = {
        folded(text_of(item.get("name"))): graph.resolved(item)
        for item, types, _, _ in graph.placed
        if not types.isdisjoint(_BUSINESSES)
    }
    reviews = defaultdict(list)
    for review, owner in _held_reviews(graph):
        named = graph.first(review.get("itemReviewed"))
        if named is None and owner is None and (name := text_of(review.get("itemReviewed"))):
            named = businesses.get(folded(name), review)  # a review is no venue
        # Inside a venue, `itemReviewed` is often a bare Thing that repeats the venue's name.
        vague = named is None or (owner is not None and types_of(named) <= {"Thing", "Organization"})
        subject = owner if vague or _repeats(named, owner) else named
        if subject is not None or not other_subject:
            reviews[id(subject)].append(review)
    return reviews


def _repeats(named: Item | None, owner: Item | None) -> bool:
    if named is None or owner is None or types_of(owner).isdisjoint(_BUSINESSES):
        return False
    return folded(text_of(named.get("name"))) in ("", folded(text_of(owner.get("name"))))


def _venue_items(context: Context, reviews: dict[int, list[Item]]) -> list[Item]:
    def is_venue(placed: Placed) -> bool:
        item = context.graph.resolved(placed.item)
        is_rated = id(item) in reviews or "aggregateRating" in item
        if not placed.types.isdisjoint(_BUSINESSES):
            return is_rated or placed.role not in _BYSTANDERS
        is_reference = placed.role == "itemReviewed" and item.keys() == {"@id"}
        return is_rated and (is_reference or not placed.types.isdisjoint(_PLACES))

    possible = (one for one in context.graph.placed if one.role == "itemReviewed" or one.types & _VENUES)
    items = (context.graph.resolved(placed.item) for placed in possible if is_venue(placed))
    return list({id(item): item for item in items}.values())
