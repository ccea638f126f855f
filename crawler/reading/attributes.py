"""Microdata and RDFa, which differ in little but the names of their attributes."""

from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.limits import PAGE_BYTES, Skipped
from crawler.reading.items import Item, term
from crawler.reading.text import element_text, tidy

_ADDRESSES = frozenset({"url", "sameAs", "mainEntityOfPage", "additionalType", "dayOfWeek"})
_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value", "abbr": "title", "img": "alt"}


class Syntax(NamedTuple):
    scope: str
    type: str
    property: str
    ids: tuple[str, ...]


MICRODATA = Syntax("itemscope", "itemtype", "itemprop", ("itemid",))
RDFA = Syntax("typeof", "typeof", "property", ("resource", "about"))


def read_attributes(tree: LexborHTMLParser, syntax: Syntax) -> list[Item]:
    """The items that no other holds."""
    return _Reader(tree, syntax).roots if tree.css_first(f"[{syntax.scope}]") else []


class _Reader:
    def __init__(self, tree: LexborHTMLParser, syntax: Syntax) -> None:
        self.roots: list[Item] = []
        self._syntax = syntax
        self._allowance = 4 * PAGE_BYTES  # nested properties each hold all the text inside them
        nodes = [(node, node.attributes) for node in tree.css(f":is([{syntax.scope}],[{syntax.property}])")]
        items = {node.mem_id: self._item(given) for node, given in nodes if syntax.scope in given}
        # By element: the items that the properties inside it belong to.
        self._owners = {element: [item] for element, item in items.items()}
        self._referrers: dict[str, list[Item]] = {}
        for node, given in nodes:
            for name in (given.get("itemref") or "").split() if node.mem_id in items else ():
                self._referrers.setdefault(name, []).append(items[node.mem_id])
        for node, given in nodes:
            self._attach(node, given, items.get(node.mem_id))

    def _item(self, given: dict[str, Any]) -> Item:
        item = {"@type": given.get(self._syntax.type) or ""}
        if name := next(filter(None, map(given.get, self._syntax.ids)), None):
            item["@id"] = name
        return item

    def _attach(self, node: LexborNode, given: dict[str, Any], item: Item | None) -> None:
        names = (given.get(self._syntax.property) or "").split()
        owners = self._owners_of(node) if names else []
        if item is not None and not owners:
            self.roots.append(item)
        for name in map(term, names) if owners else ():
            value = self._value(node, given, name) if item is None else item
            if item is not None and name == "author":  # the name is often the element's own text
                item["@text"] = self._value(node, given, "name")
            self._spend(len(owners))
            for owner in owners:
                owner.setdefault(name.lstrip("@"), []).append(value)

    def _owners_of(self, node: LexborNode) -> list[Item]:
        between, parent = [], node.parent
        while parent is not None and parent.mem_id not in self._owners:
            between.append(parent)
            parent = parent.parent
        owners = [] if parent is None else self._owners[parent.mem_id]
        for element in reversed(between):
            owners = self._owners[element.mem_id] = self._with_referrers(element, owners)
        return self._with_referrers(node, owners)

    def _with_referrers(self, node: LexborNode, owners: list[Item]) -> list[Item]:
        if self._referrers and node.is_element_node and node.id in self._referrers:
            self._spend(len(owners))
            return owners + self._referrers[node.id]
        return owners

    def _value(self, node: LexborNode, given: dict[str, Any], name: str) -> Any:
        if stated := given.get("content") or given.get(_VALUE_ATTRIBUTES.get(node.tag or "", "")):
            return stated
        link = given.get("href") or given.get("resource")
        if link and name in _ADDRESSES:
            return link
        text = self._text(node)
        if link and name == "author":
            return {"@id": link, "name": text} if text else {"@id": link}
        if link and name in ("itemReviewed", "review"):
            return {"@id": link}
        return text or link

    def _text(self, node: LexborNode) -> str:
        child = node.first_child
        if child is not None and child.next is None and child.is_text_node:
            return tidy(child.text_content or "")
        markup = node.html or ""
        self._spend(len(markup))
        return element_text(markup)

    def _spend(self, amount: int) -> None:
        self._allowance -= amount
        if self._allowance < 0:
            raise Skipped("nested too deeply", "its properties hold each other many times over")
