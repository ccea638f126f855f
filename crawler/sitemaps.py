"""Sitemaps and their indexes, and when their dates spare a request."""

import gzip
import io
import re
import zlib
from datetime import UTC, datetime

from lxml import etree

from crawler.addresses import resolve
from crawler.limits import SITEMAP_BYTES, Skipped, check_size
from crawler.pages import Leads, PageState
from crawler.scope import Scope
from venuedata.times import DAY

TRUSTED_SECONDS = 7 * DAY  # many sites do not move a page's date when it gains a review

_GZIP = b"\x1f\x8b"
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")


def is_sitemap(body: bytes) -> bool:
    return body.startswith(_GZIP) or _ROOT.search(body, 0, 2048) is not None


def read_sitemap(url: str, body: bytes, scope: Scope) -> Leads:
    leads = Leads()
    xml = io.BytesIO(_unzipped(body).lstrip())
    try:
        for _, entry in etree.iterparse(
            xml, tag=("{*}url", "{*}sitemap"), resolve_entities=False, recover=True
        ):
            location = (entry.findtext("{*}loc") or "").strip()
            link = resolve(url, location) if location else None
            is_index = entry.tag.endswith("sitemap")
            if link and scope.admits(link, continuation=is_index):
                (leads.sitemaps if is_index else leads.links).append(link)
                if not is_index and (modified := (entry.findtext("{*}lastmod") or "").strip()):
                    leads.modified[link] = modified[:40]
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise Skipped("unreadable sitemap", str(error)) from None
    return leads


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(_GZIP):
        return body
    try:
        xml = gzip.GzipFile(fileobj=io.BytesIO(body)).read(SITEMAP_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise Skipped("unreadable sitemap", str(error)) from None
    return check_size(xml, SITEMAP_BYTES)


def vouches_for(state: PageState, sitemap_date: str | None, now: float) -> bool:
    """Whether the sitemap's date shows that the page is as it was read."""
    if sitemap_date is None or sitemap_date != state.sitemap_date or now - state.checked > TRUSTED_SECONDS:
        return False
    # A date without a time stays the same when the page changes again later that day.
    return "T" in sitemap_date or sitemap_date < f"{datetime.fromtimestamp(state.checked, UTC):%Y-%m-%d}"
