"""schema.org items, which every syntax and the recipes give in the shape of JSON-LD."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from crawler.limits import ITEM_NESTING
from crawler.reading.text import string_text

Item = dict[str, Any]

_CONTAINERS = frozenset({"ItemList", "ListItem", "WebPage", "ItemPage", "CollectionPage", "WebSite"})
_TELLING = ("name", "reviewBody", "description", "author", "address")


class Placed(NamedTuple):
    item: Item
    types: frozenset[str]
    role: str | None  # the property that holds it
    owner: Item | None  # the nearest item around it that is not a mere page or list


@lru_cache(maxsize=4096)
def term(name: str) -> str:
    """`Restaurant` for `schema:Restaurant` or `https://schema.org/Restaurant`."""
    return name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2]


def listed(value: Any) -> list[Any]:
    return value if type(value) is list else [] if value is None else [value]


def types_of(item: Item) -> frozenset[str]:
    given = item.get("@type")
    return _types(given if type(given) is str else " ".join(t for t in listed(given) if type(t) is str))


@lru_cache(maxsize=1024)
def _types(names: str) -> frozenset[str]:
    return frozenset(term(name) for name in names.replace(",", " ").split())


def text_of(value: Any) -> str | None:
    """A property's first value as text. An item stands for its name."""
    if type(value) is str:
        return string_text(value) or None
    for one in listed(value):
        for plain in listed(one.get("@value", one.get("name"))) if type(one) is dict else [one]:
            if type(plain) in (str, int, float) and (text := string_text(str(plain))):
                return text
    return None


class Graph:
    """All the items of a page, with `@id` references resolved."""

    def __init__(self, roots: list[Any]) -> None:
        self.placed: list[Placed] = []
        self.too_deep = False
        self._by_id: dict[str, Item] = {}
        self._merged: dict[int, Item] = {}
        self._visited: set[int] = set()
        self._place(roots, None, None, 0)

    def resolved(self, item: Item) -> Item:
        """The one item that stands for all mentions of its `@id`."""
        return self._merged.get(id(item), item)

    def items(self, value: Any) -> Iterator[Item]:
        for one in listed(value):
            if type(one) is dict:
                yield self._merged.get(id(one), one)
            elif type(one) is str and one in self._by_id:
                yield self._by_id[one]

    def first(self, value: Any) -> Item | None:
        if type(value) is dict:
            return self._merged.get(id(value), value)
        return None if value is None else next(self.items(value), None)

    def _place(self, value: Any, role: str | None, owner: Item | None, depth: int) -> None:
        if depth > 2 * ITEM_NESTING:  # an item and the list that holds it are a level each
            self.too_deep = True
        elif type(value) is list:
            for one in value:
                if type(one) in (dict, list):
                    self._place(one, role, owner, depth + 1)
        elif id(value) not in self._visited:  # `itemref` can make a loop
            self._visited.add(id(value))
            types = types_of(value)
            self.placed.append(Placed(value, types, role, owner))
            inner = [(name, held) for name, held in value.items() if type(held) in (dict, list)]
            if "@id" in value:
                self._register(value)
            for name, held in inner:
                if name != "@context":
                    self._place(held, name, owner if types <= _CONTAINERS else value, depth + 1)

    def _register(self, item: Item) -> None:
        if type(item["@id"]) is not str or not item["@id"]:
            return
        first = self._by_id.setdefault(item["@id"], item)
        if first is item or _differ(first, item):
            return
        self._merged[id(item)] = first
        for name, value in item.items():
            if name == "@type":
                first[name] = sorted(types_of(first) | types_of(item))
            else:
                first.setdefault(name, value)


def _differ(one: Item, other: Item) -> bool:
    """Templates give one `@id` to several things, such as a page, its venue and each review."""
    types, other_types = types_of(one), types_of(other)
    if types and other_types and ("Review" in types) != ("Review" in other_types):
        return True
    return any(
        name in one and name in other and text_of(one[name]) != text_of(other[name]) for name in _TELLING
    )
