"""What one page says, before it is known which stored venues and reviews it speaks of."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from crawler.values.dates import WrittenDate


@dataclass(slots=True)
class FoundReview:
    key: str | None  # the site's own: "id:...", "url:...", or "#..." for an anchor on the page
    user_id: str | None  # the pseudonym of the profile link, else of the name
    name_id: str | None  # the pseudonym of the name
    date: WrittenDate | None
    rating: float | None
    text: str | None
    url: str | None


@dataclass
class FoundVenue:
    fields: dict[str, Any]  # those columns of `venuedata.tables.VENUES` that have a value
    key: str | None = None  # the site's own id
    link: str | None = None  # the venue's page on the site, if it is stated
    street: str | None = None
    is_subject: bool = False  # the page is about this venue
    reviews: list[FoundReview] = field(default_factory=list)


@dataclass
class Findings:
    url: str  # the canonical address; empty for a file that states none
    venues: list[FoundVenue]
    skipped: Counter[str]
    former_url: str | None = None  # which redirected here

    def yields(self) -> dict[str, int]:
        """How many venues, reviews and values of each field there are."""
        venues = [venue for venue in self.venues if "name" in venue.fields]
        reviews = [review for venue in self.venues for review in venue.reviews]
        counts = Counter(f"venue {name}" for venue in venues for name in venue.fields if name != "closed")
        found = {
            "venues": len(venues),
            "reviews": len(reviews),
            "review author": sum(review.user_id is not None for review in reviews),
            "review date": sum(review.date is not None for review in reviews),
            "review rating": sum(review.rating is not None for review in reviews),
            "review text": sum(review.text is not None for review in reviews),
            **counts,
        }
        return {name: count for name, count in found.items() if count}
