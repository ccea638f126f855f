"""What a user asks for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Visit:
    """A visit made after the history that the model was trained on."""

    venue_id: str
    time: int | None = None
    rating: float | None = None


@dataclass(frozen=True)
class Query:
    user_id: str | None = None
    at: int | None = None  # UTC
    near: tuple[float, float] | None = None  # latitude, longitude
    within_km: float | None = None
    text: str | None = None
    category: str | None = None
    recent: tuple[Visit, ...] = ()  # oldest first
    revisits: bool = False
    k: int = 10
    clock: int | None = None  # a time with no offset, local to each venue; ranking fills `at` from it
