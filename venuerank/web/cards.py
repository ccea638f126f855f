"""Fits a venue's reasons to its card."""

import re
from collections.abc import Iterable

# The card shows hours, distance and stars in places of their own.
_SHOWN_APART = re.compile(
    r"Open (until [\d:]+|at that time)|(Under )?[\d.,]+ k?m away|Rated [\d.]+ from \S+ ratings?"
)


def card_reasons(reasons: Iterable[str]) -> list[tuple[str, str]]:
    """Each claim with its quotation, if it has one, which may run in another direction."""
    parts = (reason.partition(": “") for reason in reasons if not _SHOWN_APART.fullmatch(reason))
    return [(claim, quotation.removesuffix("”")) for claim, _, quotation in parts]
