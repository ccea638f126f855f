"""Tries a failing request again, a few times, after the pause that the host asks for."""

import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz

from crawler.fetching.client import Answer
from crawler.fetching.pacing import Pacer
from crawler.limits import Unavailable

ATTEMPTS = 3
SHORTEST_PAUSE = 0.05  # seconds


def with_retries(request: Callable[[], Answer], pacer: Pacer) -> Answer:
    for attempt in range(1, ATTEMPTS + 1):
        pacer.wait()
        asked = 0.0
        try:
            answer = request()
        except Unavailable as error:
            failure = error
        else:
            pacer.answered()
            if answer.status < 500 and answer.status != 429:
                return answer
            failure, asked = Unavailable(f"status {answer.status}"), retry_after(answer.headers)
        backoff = max(pacer.delay, SHORTEST_PAUSE) * 2**attempt
        pacer.pause(max(asked, min(backoff, 60) if attempt < ATTEMPTS else 0))
    raise failure


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that Retry-After asks for. A date is read against the host's own clock."""
    value = headers.get("Retry-After", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    until = _moment(value)
    return max(until - (_moment(headers.get("Date", "")) or time.time()), 0) if until else 0


def _moment(http_date: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(http_date)) else None
    except (ValueError, OverflowError):
        return None
