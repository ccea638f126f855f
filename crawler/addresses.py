"""One spelling for each web address, and which addresses are pages of the same list."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from crawler.limits import ADDRESS_LENGTH

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PLAIN_PATH = re.compile(r"(?:/[\w-]+)*/?", re.ASCII)
_TRACKING = re.compile(r"(?:utm_\w+|[gf]b?clid|msclkid|phpsessid|jsessionid|sessionid)=", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_PAGING = re.compile(
    r"(?:p|pg|\w*page(?:d|_?(?:no|num|number|index))?|pagina|seite|start|offset|skip|cursor)=", re.IGNORECASE
)
_WORDPRESS_POST = re.compile(r"(?:\w+://[^/]+)?/\?p=\d+")
_VIEW = re.compile(r"(?:sort\w*|order\w*|filter\w*|tab|view|lang|ref|limit|rating|stars)=", re.IGNORECASE)
_PAGE_IN_PATH = re.compile(r"[/_-](?:page|pagina|seite)[/_-]?\d+(?=/?$|\.\w+$)|-or\d+(?=-)", re.IGNORECASE)


def resolve(base: str, reference: str) -> str | None:
    """The address that a link names, without its fragment or tracking. None unless it is a web page's."""
    if len(reference) > ADDRESS_LENGTH:
        return None
    if base and reference.startswith("/") and _PLAIN_PATH.fullmatch(reference):
        return origin_of(base) + reference
    # Most links recur on every page of a site, and do not depend on which page that is.
    return _resolved(
        origin_of(base) if reference.startswith(("/", "http://", "https://")) else base, reference
    )


@lru_cache(maxsize=50_000)
def _resolved(base: str, reference: str) -> str | None:
    try:
        parts = urlsplit(safe_url_string(urljoin(base, reference.strip())))
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.username is not None:
        return None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    host += "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    path = _SESSION_IN_PATH.sub("", parts.path) or "/"
    return urlunsplit((parts.scheme, host, path, _without(_TRACKING, parts.query), ""))


def origin_of(url: str) -> str:
    """The scheme, host and port of a resolved address."""
    return url[: url.find("/", len("https://"))]


def host_of(url: str) -> str:
    """The host and port of a resolved address. A host and its `www.` twin are one."""
    return origin_of(url).partition("//")[2].removeprefix("www.")


def path_of(url: str) -> str:
    """The path and query of a resolved address."""
    return url[len(origin_of(url)) :]


def first_page(url: str) -> str:
    path, _, query = url.partition("?")
    query = query if _WORDPRESS_POST.fullmatch(url) else _without(_PAGING, query)
    return _PAGE_IN_PATH.sub("", path) + (f"?{query}" if query else "")


def unpaged(url: str) -> str:
    """The same for every page of one list."""
    path, mark, query = first_page(url).partition("?")
    return path.rstrip("/") + mark + query


def subject_of(url: str) -> str:
    """The same however a page's content is paged, sorted or filtered, and on whichever host of its site."""
    path, _, query = unpaged(path_of(url)).partition("?")
    query = _without(_VIEW, query)
    return path.removesuffix("/reviews") + (f"?{query}" if query else "")


def _without(names: re.Pattern[str], query: str) -> str:
    return query and "&".join(pair for pair in query.split("&") if pair and not names.match(pair))
