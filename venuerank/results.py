"""What a guide answers. Plain, immutable values: `dataclasses.asdict` gives the JSON of the API."""

from dataclasses import dataclass
from datetime import date

from venuedata.errors import UserError


class NotFound(UserError):
    """No such venue, list or day."""


class NotPublished(UserError):
    """The home has no release yet."""


@dataclass(frozen=True)
class Venue:
    venue_id: str
    name: str | None
    categories: tuple[str, ...]
    tags: tuple[str, ...]
    lat: float | None
    lon: float | None
    address: str | None
    city: str | None
    price: str | None
    rating: float | None  # the mean stars of the reviews that count, else the site's own rating
    rating_count: int


@dataclass(frozen=True)
class RankedVenue(Venue):
    rank: int
    score: float
    reasons: tuple[str, ...] = ()
    distance_km: float | None = None  # from `near`
    open: bool | None = None  # at `at`; None without `at`, or where the hours are not known
    open_until: str | None = None  # HH:MM on the venue's clock


@dataclass(frozen=True)
class Recommendations:
    day: date
    list: str  # personal, or overall where nothing is known of the user
    release: int
    model: str
    venues: tuple[RankedVenue, ...]
    notes: tuple[str, ...] = ()  # what could not be honoured, and why a list is empty


@dataclass(frozen=True)
class Aspect:
    name: str
    score: float  # -1 to 1, shrunk towards 0 where evidence is thin
    mentions: int


@dataclass(frozen=True)
class Quotation:
    review_id: str
    text: str
    url: str | None


@dataclass(frozen=True)
class Theme:
    label: str
    sentiment: str  # positive, neutral or negative
    reviews: int
    quotation: Quotation | None


@dataclass(frozen=True)
class MonthRating:
    month: str  # YYYY-MM
    rating: float
    reviews: int


@dataclass(frozen=True)
class DayRank:
    day: date
    rank: int | None  # in the overall list; None where that day left the venue out


@dataclass(frozen=True)
class Link:
    source: str | None
    url: str  # as the source gave it: check its scheme before making it a link


@dataclass(frozen=True)
class VenueDetails(Venue):
    day: date
    rank: int | None  # in the overall list
    left_out: str | None  # why it has no rank
    phone: str | None
    hours: str | None
    closed: bool
    aliases: tuple[str, ...]
    reviews: int  # those that count
    checkins: int
    aspects: tuple[Aspect, ...]
    contexts: tuple[str, ...]  # what reviewers say it suits, the clearest first
    themes: tuple[Theme, ...]
    similar: tuple[Venue, ...]
    ratings: tuple[MonthRating, ...]  # oldest first
    ranks: tuple[DayRank, ...]  # oldest first
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Evidence:
    """What one release knew of a venue."""

    reviews: int  # counted
    reviews_discounted: int
    checkins: int  # counted
    checkins_discounted: int
    rating: float | None


@dataclass(frozen=True)
class Part:
    name: str
    value: float


@dataclass(frozen=True)
class Change:
    since: date
    rank: int | None  # in that day's overall list
    lines: tuple[str, ...]  # each difference, as a sentence


@dataclass(frozen=True)
class Explanation:
    venue_id: str
    name: str | None
    day: date
    list: str
    rank: int | None
    ranked: int  # how many venues the list holds
    left_out: str | None  # why it has no rank
    score: float | None
    parts: tuple[Part, ...]  # they add up to the score
    evidence: Evidence
    discounted_by: tuple[Part, ...]  # how many of its events each rule, or the operator, discounted
    change: Change | None


@dataclass(frozen=True)
class ListSize:
    name: str  # overall, trending, category:NAME, context:NAME or city:NAME
    size: int


@dataclass(frozen=True)
class Page:
    day: date
    list: str
    total: int
    offset: int
    venues: tuple[RankedVenue, ...]


@dataclass(frozen=True)
class Overview:
    """What a release holds, for filling in a form."""

    day: date
    release: int
    model: str
    venues: int
    lists: tuple[ListSize, ...]
    categories: tuple[str, ...]  # the commonest first
    bounds: tuple[float, float, float, float] | None  # south, west, north, east; None without coordinates
    has_hours: bool
