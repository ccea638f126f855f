"""A page's bytes to its findings and its links."""

import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from crawler.addresses import host_of, path_of, resolve
from crawler.options import Recipe
from crawler.pages import Leads
from crawler.reading.attributes import MICRODATA, RDFA, read_attributes
from crawler.reading.context import Context
from crawler.reading.findings import Findings
from crawler.reading.items import Graph, Item
from crawler.reading.jsonld import read_jsonld
from crawler.reading.links import LinkReader
from crawler.reading.markup import find_venues
from crawler.reading.nesting import check_nesting


@dataclass(frozen=True)
class PageReader:
    pseudonym: Callable[[str], str]  # a reviewer's key to their user id
    zone: str  # whose "yesterday" is meant
    recipe: Recipe | None = None
    language: str | None = None
    hosts: frozenset[str] = frozenset()  # the source's, besides the page's own
    links: LinkReader = field(default_factory=LinkReader)

    def read(self, url: str, body: bytes, content_type: str | None = None) -> tuple[Findings, Leads]:
        """`url` is empty for a file."""
        _, html = html_to_unicode(content_type, body)
        check_nesting(html)
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        context = self._context(url, tree)
        venues = find_venues(self._recipe_items(html), context)
        findings = Findings(context.url, venues, context.skipped)
        leads = self.links.read(tree, url, context.base, context.people)
        leads.records = _checksums(findings)
        return findings, leads

    def _context(self, url: str, tree: LexborHTMLParser) -> Context:
        skipped: Counter[str] = Counter()
        items = read_attributes(tree, RDFA) + read_attributes(tree, MICRODATA) + read_jsonld(tree, skipped)
        graph = Graph(items)
        if graph.too_deep:
            skipped["markup nested too deeply"] += 1
        base = _linked(tree, "base[href]", url) or url
        canonical = _linked(tree, 'link[rel~="canonical" i][href]', base)
        hosts = self.hosts | {host_of(url or canonical or "")}
        # Some templates name the home page as every page's canonical address.
        if canonical and host_of(canonical) in hosts and path_of(canonical) != "/":
            url = canonical
        language = self.language or (tree.root.attributes.get("lang") if tree.root else None)
        now = datetime.now(ZoneInfo(self.zone))
        return Context(url, base or url, graph, language, now, hosts, self.pseudonym, skipped)

    def _recipe_items(self, html: str) -> list[Item]:
        if self.recipe is None:
            return []
        from crawler.reading.recipes import read_recipe  # BeautifulSoup is slow to import

        return read_recipe(html, self.recipe)


def _linked(tree: LexborHTMLParser, selector: str, base: str) -> str | None:
    element = tree.head.css_first(selector) if tree.head else None
    return resolve(base, element.attributes["href"] or "") if element else None


def _checksums(findings: Findings) -> list[int]:
    records = []
    for venue in findings.venues:
        name = venue.fields.get("name")
        records.append(f"{name}{venue.street}")
        records += [f"{name}{review.user_id}{review.rating}{review.text}" for review in venue.reviews]
    return [zlib.crc32(record.encode()) for record in records]
