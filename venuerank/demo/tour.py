"""What the demo shows once the town is ranked."""

from datetime import timedelta
from typing import Any

from venuerank.demo.town import CAMPAIGN_REVIEWS, PARTS, Town
from venuerank.guide import Guide
from venuerank.store.users import some_regulars
from venuerank.workspace import Workspace


def tour(workspace: Workspace) -> list[tuple[str, dict[str, Any]]]:
    """Titles, each with the options of a query."""
    today = workspace.today()
    friday = today + timedelta((4 - today.weekday()) % 7)
    with workspace.store.reading() as connection:
        (regular,) = some_regulars(connection, 1)
    centre = ",".join(map(str, PARTS["centre"]))
    return [
        ("The best in town", {"k": "5"}),
        (
            "For a regular, on Friday evening",
            {"user": regular, "at": f"{friday}T19:30", "near": centre, "k": "3"},
        ),
        ("For an occasion", {"query": "quiet place for a first date", "k": "3"}),
    ]


def campaign_outcome(guide: Guide, town: Town) -> str:
    told = guide.explain(town.campaigner.name)
    return (
        f"{told.name} bought {CAMPAIGN_REVIEWS} five-star reviews. The rules discounted "
        f"{told.evidence.reviews_discounted} of its reviews, and it ranks {told.rank} of {told.ranked}."
    )
