"""Where an answer points, as long as that is on the source's own hosts."""

from urllib.parse import quote

from crawler.addresses import host_of, resolve
from crawler.fetching.client import Answer
from crawler.limits import Skipped
from crawler.scope import Scope

_REDIRECTS = (301, 302, 303, 307, 308)


def redirect_of(url: str, answer: Answer, scope: Scope) -> str | None:
    if answer.status not in _REDIRECTS:
        return None
    # Headers arrive as Latin-1, so this gives back the bytes that the host sent.
    location = quote(answer.headers.get("Location", ""), safe="%/:?#[]@!$&'()*+,;=", encoding="latin-1")
    target = resolve(url, location) if location else None
    if target is None:
        raise Skipped("unusable redirect")
    if not scope.owns(target):
        raise Skipped("redirect to another host", f"if {host_of(target)} is this source's, add it to hosts")
    return target
