"""One page's turn in a walk: asked for only if it may have changed, and read only if it has."""

import logging
import re
import time
from dataclasses import dataclass, replace

from crawler.fetching.client import Answer
from crawler.fetching.hosts import Hosts
from crawler.fetching.redirects import redirect_of
from crawler.frontier import Link
from crawler.limits import PAGE_BYTES, SITEMAP_BYTES, Gone, Skipped, check_size
from crawler.pages import Leads, PageState
from crawler.reading.findings import Findings
from crawler.reading.page import PageReader
from crawler.reading.sharing import SharedReader
from crawler.sitemaps import is_sitemap, read_sitemap

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_SITEMAP_NAME = re.compile(r"\.xml(?:\.gz)?$")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Visit:
    link: Link
    state: PageState | None = None  # None leaves the stored one as it is
    leads: Leads | None = None
    downloaded: bool = False
    findings: Findings | None = None
    failure: Skipped | None = None


def recalled(link: Link, state: PageState) -> Visit:
    """The visit to a page that is known to be as it was."""
    return Visit(link, replace(state, visited=time.time()), Leads.unpacked(state.leads))


@dataclass(frozen=True)
class Visitor:
    hosts: Hosts
    reader: PageReader | SharedReader
    reading: str  # names the settings that pages are read under

    def visit(self, link: Link, before: PageState | None, sitemap_date: str | None) -> Visit:
        current = before if before and before.reading == self.reading else None
        most_bytes = SITEMAP_BYTES if link.is_sitemap or _SITEMAP_NAME.search(link.url) else PAGE_BYTES
        try:
            answer = self.hosts.get(link.url, _conditions(current), most_bytes)
            if answer.status == 304 and current:
                return recalled(link, replace(current, checked=time.time(), sitemap_date=sitemap_date))
            findings, leads = self._read(link.url, answer)
        except Gone as failure:  # remembered, or dead links would use up each run of a long round
            return Visit(link, self._state(link, Leads()), failure=failure.with_traceback(None))
        except Skipped as failure:
            return Visit(link, failure=failure.with_traceback(None))
        if findings and link.redirects and link.parent:
            findings.former_url = link.parent.url
        etag, last_modified = (None if leads.redirect else _validator(answer, name) for name in _CONDITIONS)
        state = replace(
            self._state(link, leads),
            etag=etag,
            last_modified=last_modified,
            sitemap_date=sitemap_date,
            yields=findings.yields() if findings else {},
            usual=before.usual if before else {},
        )
        return Visit(link, state, leads, not leads.redirect, findings)

    def _state(self, link: Link, leads: Leads) -> PageState:
        now = time.time()
        return PageState(link.url, self.reading, now, now, None, None, None, leads.packed(), {}, {})

    def _read(self, url: str, answer: Answer) -> tuple[Findings | None, Leads]:
        scope = self.hosts.scope
        if target := redirect_of(url, answer, scope):
            if not scope.admits(target, continuation=True):
                raise Skipped("redirect out of scope")
            return None, Leads(redirect=target)
        if answer.status != 200:
            raise Skipped(f"status {answer.status}")
        if is_sitemap(answer.body):
            return None, read_sitemap(url, answer.body, scope)
        check_size(answer.body, PAGE_BYTES)
        try:
            findings, leads = self.reader.read(url, answer.body, answer.headers.get("Content-Type"))
        except Skipped:
            raise
        except Exception as error:  # a page that trips a parser would otherwise end every crawl at that page
            log.warning("%s could not be read: %r", url, error)
            raise Skipped("unreadable page", type(error).__name__) from error
        return findings, scope.narrowed(leads)


def _validator(answer: Answer, name: str) -> str | None:
    value = answer.headers.get(name)
    return value if value and value.isprintable() and len(value) < 500 else None


def _conditions(state: PageState | None) -> dict[str, str]:
    values = (state.etag, state.last_modified) if state else (None, None)
    return {name: value for name, value in zip(_CONDITIONS.values(), values, strict=True) if value}
