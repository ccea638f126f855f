"""Ratings on any scale, brought to 1 to 5."""

import math
import re
from functools import lru_cache

from crawler.values.counts import parse_decimal, plain_separators

_NUMBER = r"\d+(?:[.,]\d+)?"
_OUT_OF = "(?:/|out of|of|von|sur|de|su|van|av|af|из|من)"
_RATING = re.compile(
    rf"((?<![\w-])-)?({_NUMBER})\s*(?:(%)|(?:[^\W\d]+\s+)?{_OUT_OF}\s*({_NUMBER}))?",
    re.IGNORECASE,
)
_BEST_FIRST = re.compile(rf"({_NUMBER})\s*(?:つ星のうち|点満点中|段階中)\s*({_NUMBER})")
_FULL_STARS, _EMPTY_STARS = "★⭐●", "☆○"


@lru_cache(maxsize=4096)
def parse_rating(text: str, worst: float | None = None, best: float | None = None) -> float | None:
    """Reads "4,5", "8/10", "80%" or "★★★★☆". The scale is 1 to 5 unless the text or caller gives one.

    None for what lies off the scale, such as the 0 that sites write for "not rated".
    """
    value, stated_best = _read(_BEST_FIRST.sub(r"\2/\1", plain_separators(text[:200])))
    best = stated_best or (5 if best is None else best)
    if value is None:
        return None
    if worst is None:
        worst, value = 1, 1 if 0 < value < 1 else value  # half a star
    if best == worst or not math.isfinite(best - worst):
        return None
    share = (value - worst) / (best - worst)
    return round(1 + 4 * share, 3) if 0 <= share <= 1 else None


def _read(text: str) -> tuple[float | None, float | None]:
    if found := _RATING.search(text):
        sign, number, percent, best = found.groups()
        return parse_decimal((sign or "") + number), 100 if percent else parse_decimal(best or "")
    full, empty = (sum(map(text.count, stars)) for stars in (_FULL_STARS, _EMPTY_STARS))
    if not full:
        return None, None
    half = "½" in text
    return full + half / 2, full + half + empty if empty else None
