"""The links that a page offers to the walk."""

from selectolax.lexbor import LexborHTMLParser

from crawler.addresses import resolve, unpaged
from crawler.pages import Leads
from crawler.reading.text import tidy
from crawler.scope import Scope


def read_links(
    tree: LexborHTMLParser, url: str, base: str, people: set[str], scope: Scope, *, only_paging: bool
) -> Leads:
    """Links to `people`, by address or by name, are left out: they would put names into the page's state."""
    leads = Leads()
    if tree.css_first('meta[name="robots" i][content*="nofollow" i]'):
        return leads
    relations: dict[str, str] = {}
    profiles = set(people)
    for anchor in tree.css('a[href], link[href][rel~="next" i]'):
        given = anchor.attributes
        if (link := resolve(base, given["href"] or "")) is None:
            continue
        relations[link] = relations.get(link) or given.get("rel") or ""
        if people and tidy(anchor.text()) in people:
            profiles.add(link)
    this_list = unpaged(url)
    stem = this_list.partition("?")[0].rpartition("/")[0]
    for link, relation in relations.items():
        if link == url or link in profiles:
            continue
        if "next" in relation.lower() or (link.startswith(stem) and unpaged(link) == this_list):
            if scope.admits(link, continuation=True):
                leads.paging.append(link)
        elif not only_paging and "nofollow" not in relation and scope.admits(link):
            leads.links.append(link)
    return leads
