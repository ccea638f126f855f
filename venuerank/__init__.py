"""A context-aware venue recommender that reads reviews.

import venuerank

guide = venuerank.Guide()
for venue in guide.recommend(query="quiet place for a first date", k=3).venues:
    print(venue.name, venue.reasons)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recommender.parameters import ParameterError
    from venuedata.errors import UserError
    from venuerank.guide import Guide
    from venuerank.results import NotFound, NotPublished

__all__ = ["Guide", "NotFound", "NotPublished", "ParameterError", "UserError"]

# Imported on first use, because `venuerank --help` and the DAG parser pass through this file.
_MODULES = {
    "Guide": "venuerank.guide",
    "NotFound": "venuerank.results",
    "NotPublished": "venuerank.results",
    "ParameterError": "recommender.parameters",
    "UserError": "venuedata.errors",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
