"""What is remembered of a page from one crawl to the next."""

import json
import zlib
from dataclasses import dataclass, field
from typing import Self


@dataclass
class Leads:
    """What the walk needs of a page, so that an unchanged one need not be downloaded to walk on."""

    links: list[str] = field(default_factory=list)
    paging: list[str] = field(default_factory=list)  # other pages of the same list
    sitemaps: list[str] = field(default_factory=list)
    modified: dict[str, str] = field(default_factory=dict)  # a sitemap's dates
    redirect: str | None = None
    records: list[int] = field(default_factory=list)  # a checksum of each venue and review

    def packed(self) -> bytes:
        return zlib.compress(json.dumps(vars(self)).encode(), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        return cls(**json.loads(zlib.decompress(packed)))


@dataclass(frozen=True)
class PageState:
    url: str
    reading: str  # names the settings it was read under; other settings read it again
    checked: float  # when the host was last asked for it
    visited: float  # when a walk last came by
    etag: str | None
    last_modified: str | None
    sitemap_date: str | None
    leads: bytes
    yields: dict[str, int]  # how many venues, reviews and values of each field it gave
    usual: dict[str, int]  # its yields at the last crawl that was not broken
