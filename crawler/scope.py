"""Which addresses belong to a source."""

import re
from dataclasses import replace

from crawler.addresses import host_of, resolve
from crawler.options import Site
from crawler.pages import Leads

_NOT_A_PAGE = re.compile(
    r"[^?]*\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|js|json|pdf|zip|mp[34]|webm|mov|woff2?|ics|docx?|xlsx?)(?:\?|$)",
    re.IGNORECASE,
)


class Scope:
    """Judges links. `refused` holds those that were turned down, each with its reason."""

    def __init__(self, site: Site) -> None:
        named = [*site.starts, *(f"http://{host}" for host in site.hosts)]
        self.hosts = frozenset(host_of(url) for address in named if (url := resolve("", address)))
        self.only_paging = not site.urls and not site.follow  # the sitemap lists the other pages
        self.refused: dict[str, str] = {}
        self._admitted: set[str] = set()
        self._follow = [re.compile(pattern) for pattern in site.follow]
        self._ignore = [re.compile(pattern) for pattern in site.ignore]

    def owns(self, url: str) -> bool:
        return host_of(url) in self.hosts

    def admits(self, url: str, *, continuation: bool = False) -> bool:
        """A continuation of what is being read (its next page, a redirect) need not match `follow`."""
        if url in self._admitted:
            return True
        if url in self.refused and not continuation:
            return False
        if reason := self._objection(url, continuation):
            self.refused[url] = reason
            return False
        self.refused.pop(url, None)
        self._admitted.add(url)
        return True

    def narrowed(self, leads: Leads) -> Leads:
        """A page's leads without the links that are not to be followed."""
        paging = [url for url in leads.paging if self.admits(url, continuation=True)]
        links = [] if self.only_paging else list(filter(self.admits, leads.links))
        return replace(leads, links=links, paging=paging)

    def _objection(self, url: str, continuation: bool) -> str | None:
        if not self.owns(url):
            return "on another host"
        if self._ignore and any(pattern.search(url) for pattern in self._ignore):
            return "matches ignore"
        if self._follow and not continuation and not any(pattern.search(url) for pattern in self._follow):
            return "does not match follow"
        return "not a page" if _NOT_A_PAGE.match(url) else None
