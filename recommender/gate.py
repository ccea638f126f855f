"""Decides whether a model may be published."""

from collections.abc import Mapping
from typing import Any

from venuedata.errors import UserError

FEWEST_QUERIES, FEWEST_USERS = 100, 30


class RefusedError(UserError):
    """The gate refused a model. The message says why."""


def refusal(name: str, faulty: list[str], validation: Mapping[str, Any] | None) -> str | None:
    """Why the model may not be published. With too little data to validate it on, it may."""
    if faulty:
        return f"training left values that are not numbers (NaN) in {', '.join(faulty)}"
    if validation and _enough(validation) and validation["high"] < 0:
        return (
            f"{name} is worse than popularity on {validation['queries']:,} held-out queries: NDCG@10 "
            f"{validation['ndcg']:.4f} against {validation['popularity_ndcg']:.4f}, and the 95% interval of "
            f"the difference is {validation['low']:.4f} to {validation['high']:.4f}"
        )
    return None


def _enough(validation: Mapping[str, Any]) -> bool:
    return validation["queries"] >= FEWEST_QUERIES and validation["users"] >= FEWEST_USERS
