"""Counts in words."""

import re
from collections.abc import Mapping

_PLURAL = re.compile(r"(?<=[\w-]{3})s\b")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tallied(counts: Mapping[str, int]) -> str:
    """From counts by plural phrase: "1 venue, 20 rows rejected"."""
    return ", ".join(
        f"{count:,} {_PLURAL.sub('', what, count=1) if count == 1 else what}"
        for what, count in counts.items()
    )
