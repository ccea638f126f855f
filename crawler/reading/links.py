"""The links that a page offers to the walk."""

from selectolax.lexbor import LexborHTMLParser

from crawler.addresses import origin_of, resolve, unpaged
from crawler.pages import Leads
from crawler.reading.text import tidy


class LinkReader:
    """Menus and footers recur on every page, so each link is looked into once."""

    def __init__(self) -> None:
        self._links: dict[str, dict[str, str]] = {}  # by origin and reference
        self._lists: dict[str, str] = {}  # the list that each link is a page of
        self._profiles: set[str] = set()

    def read(self, tree: LexborHTMLParser, url: str, base: str, people: set[str]) -> Leads:
        """Links to `people`, by address or by name, are left out: they would put names into the store."""
        leads = Leads()
        if tree.head and tree.head.css_first('meta[name="robots" i][content*="nofollow" i]'):
            return leads
        this_list = unpaged(url)
        for link, relation in self._relations(tree, base, people).items():
            if link == url or link in people or link in self._profiles:
                continue
            if self._lists[link] == this_list or (relation and "next" in relation.lower()):
                leads.paging.append(link)
            elif "nofollow" not in relation:
                leads.links.append(link)
        return leads

    def _relations(self, tree: LexborHTMLParser, base: str, people: set[str]) -> dict[str, str]:
        """Each link with its `rel`."""
        relations: dict[str, str] = {}
        new: dict[str, str] = {}
        known = self._links.setdefault(origin_of(base), {})
        for anchor in tree.tags("a") + [
            link for link in tree.tags("link") if link.attrs.get("rel") == "next"
        ]:
            given = anchor.attributes
            if not (reference := given.get("href")):
                continue
            if (link := known.get(reference)) is None:
                if (link := resolve(base, reference)) is None:
                    continue
                if link not in self._lists:
                    self._lists[link] = unpaged(link)
                if people and tidy(anchor.text()) in people:
                    self._profiles.add(link)
                if reference.startswith(("/", "http://", "https://")):
                    new[reference] = link
            relations[link] = relations.get(link) or given.get("rel") or ""
        known |= new
        return relations

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Another process starts afresh: this one's threads may be adding links as it is copied."""
        return LinkReader, ()
