"""Visits and queries as the network's inputs. Training and scoring share these functions.

Arrays are shaped [sequences, visits] or [sequences, queries], and NaN stands for what is not known.
"""

import numpy as np

from recommender.visits import Floats, Mask, Numbers, Visits, hour_closeness, is_weekend
from venuedata.distance import EARTH_RADIUS_KM
from venuedata.times import DAY, HOUR

WINDOW = 20  # visits that the recurrence reads
MEMORY = 48  # earlier visits that the network may also point back to
RELATIONS = 6

GAP_SECONDS = np.array([HOUR / 2, 2 * HOUR, 6 * HOUR, 18 * HOUR, 2 * DAY, 7 * DAY, 30 * DAY, np.inf])
HOP_KM = np.array([0.01, 0.2, 0.6, 2, 6, 20, np.inf])
_HOURS, _DAYS = np.array([*range(1, 24), np.inf]), np.array([*range(24, 168, 24), np.inf])

# One table embeds every context. Each kind has a run of rows, of which the last means "not known".
_RUNS = {"hour": 25, "day": 8, "gap": 9, "hop": 8, "liked": 2, "asked_hour": 25, "asked_day": 8, "placed": 2}
_FIRST = dict(zip(_RUNS, np.cumsum([0, *_RUNS.values()]).tolist(), strict=False))
CONTEXTS = sum(_RUNS.values())


def visit_contexts(visits: Visits, points: Floats) -> Numbers:
    """Rows of the context table, as [sequences, visits, kinds]."""
    gaps, hops = np.full((2, *visits.venue.shape), np.nan)
    gaps[:, 1:] = np.diff(visits.time, axis=1)
    hops[:, 1:] = EARTH_RADIUS_KM * np.linalg.norm(np.diff(points[visits.venue], axis=1), axis=-1)
    return _rows(
        hour=_HOURS.searchsorted(visits.hour % 24, "right"),
        day=_DAYS.searchsorted(visits.hour, "right"),
        gap=GAP_SECONDS.searchsorted(gaps),
        hop=HOP_KM.searchsorted(hops),
        liked=visits.liked,
    )


def query_contexts(hours: Floats, placed: Mask) -> Numbers:
    return _rows(
        asked_hour=_HOURS.searchsorted(hours % 24, "right"),
        asked_day=_DAYS.searchsorted(hours, "right"),
        placed=placed,
    )


def remoteness(km: Floats) -> Floats:
    """Log distance, 0 at about 3 km and where the distance is not known."""
    logs = np.log(km.astype(np.float32) / 3 + 0.03)
    logs[np.isnan(logs)] = 0
    return logs


def relations(visits: Visits, latest: Numbers, hours: Floats, remote: Floats) -> Floats:
    """How each visit bears on each query, as [sequences, queries, RELATIONS, visits].

    Query `q` is asked just after the visit in column `latest[q]`. `remote` is its remoteness from each visit.
    """
    found = np.zeros((*hours.shape, RELATIONS, visits.venue.shape[1]), np.float32)
    found[:, :, 0] = 2 - np.log1p(np.maximum(latest[:, None] - np.arange(found.shape[-1]), 0))
    is_last = visits.venue[:, latest, None] == visits.venue[:, None]
    found[:, :, 1], found[:, :, 2, 1:], found[:, :, 3] = is_last, is_last[..., :-1], -remote
    asked, then = hours[..., None], visits.hour[:, None]
    known = ~np.isnan(asked) & ~np.isnan(then)
    if known.any():
        np.copyto(found[:, :, 4], 2 * hour_closeness(asked, then) - 0.6, where=known)
        np.copyto(found[:, :, 5], (is_weekend(asked) == is_weekend(then)) - np.float32(0.6), where=known)
    return found


def _rows(**kinds: Numbers | Mask) -> Numbers:
    return np.stack([_FIRST[kind] + codes for kind, codes in kinds.items()], axis=-1, dtype=np.int32)
