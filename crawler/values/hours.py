"""Opening hours as sites write them, brought to OpenStreetMap's syntax.

A wrong answer would hide an open venue, so text that is not wholly understood gives none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path

DAY_MINUTES = 24 * 60
LONGEST_TEXT = 2000

Span = tuple[int, int]  # minutes from midnight; an end before the start is on the next day

_LINES = [line.split() for line in Path(__file__).with_name("weekdays.txt").read_text("utf-8").splitlines()]
_CODES = [line[0] for line in _LINES]
_DAYS = {name.casefold(): day for day, line in enumerate(_LINES) for name in line}
_WEEK = list(range(7))

_TO = r"(?:[-–—−~〜至]|(?:to|till|until|through|thru|bis|au|à|al|a)\b)"
_NAME = rf"(?:{'|'.join(sorted(_DAYS, key=len, reverse=True))})(?![a-zà-ÿ])\.?"
_TIME = r"(?:noon|midnight|\d\d?(?:[:.h]?\d\d(?::\d\d(?:z|\+\d\d:\d\d)?)?|h)?(?:\s*[ap]\.?m\b\.?)?)"
_TOKEN = re.compile(
    rf"(?P<always>24/7)|(?P<allday>24\s*(?:hours|hrs|h)\b(?!\s*{_TO}\s*\d)|all day)"
    rf"|(?P<opens>{_TIME})\s*{_TO}\s*(?P<closes>{_TIME})"
    rf"|(?P<first>{_NAME})(?:\s*{_TO}\s*(?P<last>{_NAME}))?"
    r"|(?P<week>daily|every ?day|täglich|tous les jours|每天)|(?P<weekdays>weekdays)|(?P<weekend>weekends?)"
    r"|(?P<holidays>ph\b|public ?holidays|holidays)"
    r"|(?P<closed>closed|off|geschlossen|ruhetag|fermé|cerrado|chiuso|fechado|gesloten|休息)"
    r"|\(next day\)|(?:opening|open|hours|from|and|on|uhr|und|von|du|de|et|y|lunch|dinner)\b"
    r"|[\s,;:：&/|.\[\]\"'–-]|(?P<unknown>.)"
)
_HOLIDAYS = 7


@lru_cache(maxsize=4096)
def parse_hours(text: str) -> str | None:
    """Reads "Mo-Fr 11:00-14:30", "Monday to Friday 11am – 2:30pm, Sunday closed" and the like."""
    if len(text) > LONGEST_TEXT:
        return None
    week: defaultdict[int, list[Span]] = defaultdict(list)
    try:
        for days, spans in _rules(text.casefold()):
            for day in days:
                week[day] = week[day] + spans if spans else []
    except ValueError:
        return None
    return _written(week)


def _rules(text: str) -> Iterator[tuple[list[int], list[Span]]]:
    """Days with their spans. No spans means closed."""
    days: list[int] = []
    timed = closing = any_times = False
    for token in _TOKEN.finditer(text):
        if token["unknown"]:
            raise ValueError(text)
        if named := _days(token):
            days, timed = named if timed else days + named, False
            if closing:  # "Closed Monday"
                yield named, []
                timed = True
        elif token["closed"]:
            closing = timed or not days
            if not closing:
                yield days, []
            timed = any_times = True
        elif token["opens"] or token["allday"] or token["always"]:
            if closing:
                raise ValueError(text)
            span = _span(token["opens"], token["closes"]) if token["opens"] else (0, DAY_MINUTES)
            yield days or _WEEK, [span]
            timed = any_times = True
        closing &= not token[0].endswith((";", "."))
    if days and not timed:
        if any_times:
            raise ValueError(text)
        yield days, [(0, DAY_MINUTES)]  # schema.org: days without times are open throughout


def _days(token: re.Match[str]) -> list[int]:
    if token["first"]:
        first, last = (_DAYS[name.rstrip(".")] for name in (token["first"], token["last"] or token["first"]))
        return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    groups = {"week": _WEEK, "weekdays": _WEEK[:5], "weekend": _WEEK[5:], "holidays": [_HOLIDAYS]}
    return groups.get(token.lastgroup or "", [])


def _span(opens: str, closes: str) -> Span:
    start, end = _minutes(opens), _minutes(closes)
    if "m" in closes and closes != "midnight" and opens[-1].isdecimal() and 60 <= start < 13 * 60:
        # "5-10pm" and "11-2pm": the start is the last such reading before the end.
        start = min(start % 720, start % 720 + 720, key=lambda reading: (end - reading - 1) % DAY_MINUTES)
    elif opens.isdecimal() and closes.isdecimal() and end < start <= 720 and not closes.startswith("0"):
        end += 720  # "9-5"
    start %= DAY_MINUTES
    if end in (0, DAY_MINUTES - 1, DAY_MINUTES):
        return start, DAY_MINUTES
    return start, end % DAY_MINUTES


def _minutes(clock: str) -> int:
    if clock in ("noon", "midnight"):
        return 720 if clock == "noon" else 0
    digits = re.match(r"(\d\d?)[:.h]?(\d\d)?(?!\d)", clock)
    hour, minute = (int(digits[1]), int(digits[2] or 0)) if digits else (99, 0)
    if hour > 36 or minute > 59:  # some write 26:00 for two in the morning
        raise ValueError(clock)
    if "m" in clock and hour <= 12:
        hour = hour % 12 + (12 if "p" in clock else 0)
    return hour * 60 + minute


def _written(week: dict[int, list[Span]]) -> str | None:
    days_of: defaultdict[str, list[int]] = defaultdict(list)
    for day in _WEEK:
        if spans := sorted(set(week.get(day, ()))):
            days_of[",".join("-".join(f"{m // 60:02}:{m % 60:02}" for m in span) for span in spans)].append(
                day
            )
    if days_of == {"00:00-24:00": _WEEK}:
        return "24/7"
    # With semicolons, a day's rule would cut off the hours that run on from the night before.
    return ", ".join(f"{_ranges(days)} {spans}" for spans, days in days_of.items()) or None


def _ranges(days: Iterable[int]) -> str:
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda pair: pair[1] - pair[0])]
    return ",".join(_CODES[run[0]] + (f"-{_CODES[run[-1]]}" if run[1:] else "") for run in runs)
