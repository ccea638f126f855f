"""One request: no cookies, no logins, no redirects, and bounds on its time and size."""

import os
import socket
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

import requests
import urllib3
from requests.structures import CaseInsensitiveDict
from requests.utils import get_environ_proxies, select_proxy

from crawler.addresses import origin_of
from crawler.fetching.connections import GuardedAdapter
from crawler.fetching.private import Resolver, is_plainly_private, vetted
from crawler.limits import Skipped, Unavailable
from crawler.options import CrawlOptions

PRODUCT = "venuerank"

_UNWANTED_BYTES = 2**14  # an error page up to this size is read, which keeps the connection open
_NOT_PAGES = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip", "application/json")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes  # one byte longer than the limit if there was more


class Client:
    def __init__(self, options: CrawlOptions, resolver: Resolver, *, private: bool) -> None:
        self._resolver = resolver
        self._private = private
        self._seconds = options.page_seconds
        self._adapter = GuardedAdapter(self._addresses)
        self._proxies = cache(_proxies_for)
        self._authorities = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True
        contact = f" (+{options.contact})" if options.contact else ""
        self._headers = {
            "User-Agent": f"{PRODUCT}/{version(PRODUCT)}{contact}",
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.5",
            "Accept-Encoding": "gzip, deflate",
        }

    def get(self, url: str, headers: Mapping[str, str], most_bytes: int) -> Answer:
        request = requests.PreparedRequest()
        request.method, request.url = "GET", url
        request.headers = CaseInsensitiveDict({**self._headers, **headers})
        if proxies := self._proxies(origin_of(url)):
            with suppress(socket.gaierror):  # behind a proxy, often only the proxy can look names up
                self._addresses(str(urlsplit(url).hostname))
        try:
            # A session would add cookies, ~/.netrc logins and a second reading of the environment.
            response = self._adapter.send(
                request, stream=True, timeout=self._seconds, verify=self._authorities, proxies=proxies
            )
            with closing(response):
                return Answer(response.status_code, response.headers, _body(response, most_bytes))
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _failure(error, self._seconds) from None

    def close(self) -> None:
        self._adapter.close()

    def _addresses(self, name: str) -> list[str]:
        # A source's hosts are those that the operator wrote and their twins, so a link cannot pick a name.
        return vetted(name, self._resolver, private=self._private or is_plainly_private(name))


def _proxies_for(origin: str) -> dict[str, str]:
    if is_plainly_private(str(urlsplit(origin).hostname)):
        return {}
    proxies = get_environ_proxies(origin)
    return proxies if select_proxy(origin, proxies) else {}


def _body(response: requests.Response, most_bytes: int) -> bytes:
    if response.status_code != requests.codes.ok:
        most_bytes = _UNWANTED_BYTES
    elif response.headers.get("Content-Type", "").lower().startswith(_NOT_PAGES):
        raise Skipped("not a page")
    body = bytearray()
    while len(body) <= most_bytes and (chunk := response.raw.read(2**17, decode_content=True)):
        body += chunk
    return bytes(body[: most_bytes + 1] if len(body) > most_bytes else body)


def _failure(error: BaseException, seconds: float) -> Skipped:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, TimeoutError):
        return Unavailable("too slow", f"over {seconds:g} s")
    return Unavailable("connection failed", getattr(error, "strerror", None) or str(error))
