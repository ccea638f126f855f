"""Numbers in the digits and separators of any locale."""

import re

LARGEST_COUNT = 10**10

_SEPARATORS = str.maketrans("٫٬，．’", ".,,.'")
_COUNT = re.compile(r"(\d+(?:[.,']\d+|\s\d{3}(?!\d))*)\s*([km](?![^\W\d])|mil\b|[千万萬])?", re.IGNORECASE)
_MULTIPLES = {"k": 10**3, "mil": 10**3, "千": 10**3, "万": 10**4, "萬": 10**4, "m": 10**6}


def plain_separators(text: str) -> str:
    return text.translate(_SEPARATORS)


def parse_decimal(text: str) -> float | None:
    """A number with a decimal point or comma, and nothing else."""
    try:
        return float(plain_separators(text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def parse_count(text: str) -> int | None:
    """The first count in a text: "12,070", "12.070", "12 070 avis" and "1.2K" are all understood."""
    found = _COUNT.search(plain_separators(text[:200]))
    if not found or text[: found.start()].strip() == "-":
        return None
    number, multiple = found.groups()
    if multiple:
        count = round((parse_decimal(number) or 0) * _MULTIPLES[multiple.lower()])
    else:
        whole = re.sub(r"[.,]0{1,2}$", "", number)
        if re.search(r"[.,]\d{1,2}$", whole):
            return None
        count = int(re.sub(r"\D", "", whole))
    return count if count < LARGEST_COUNT else None
