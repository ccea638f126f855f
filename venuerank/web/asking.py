"""The parameters of a recommendation, as the API and the page take them. The guide checks their values."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from recommender.parameters import MAX_K, MAX_RECENT, MAX_TEXT
from venuerank.guide import Guide


async def _guide(request: Request) -> Guide:
    return request.app.state.guide


TheGuide = Annotated[Guide, Depends(_guide)]


def described(description: str, default: object = None) -> Any:
    return Field(default, description=description)


class OnDay(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt `user` must not pass for no user

    day: str | None = described("A published day, as `2026-03-31`. Without it, the current release.")


class Occasion(OnDay):
    user: str | None = described(
        "Whose list. An unknown user gets the overall list. Not for the public token."
    )
    at: str | None = described(
        "`2026-03-31T19:00` (local to the venues), the same with an offset, `19:00` or `now`. "
        "Venues known to be closed then are left out."
    )
    near: str | None = described("`LAT,LON`. Nearer venues rank higher.")
    within: str | None = described("Kilometres from `near`, beyond which venues are left out.")
    query: str | None = described(f"What the user feels like, in up to {MAX_TEXT} characters.")
    category: str | None = described("Only venues of this category.")
    recent: str | None = described(f"Up to {MAX_RECENT:,} visited venues, oldest first, as `ID;ID`.")
    revisits: str | None = described("`true` keeps venues that the user has visited.")
    model: str | None = described("A model other than the published one. Not for the public token.")


class Wish(Occasion):
    k: int = described(f"How many venues, from 1 to {MAX_K:,}.", 10)


# FastAPI inspects each field's type anew on every request, which took half of its time on the busiest route.
# That route calls `read_wish` instead, and describes its parameters with this.
WISH_PARAMETERS = [
    {"name": name, "in": "query", "description": schema["description"], "schema": schema}
    for name, schema in Wish.model_json_schema()["properties"].items()
]


def read_wish(request: Request) -> Wish:
    try:
        return Wish.model_validate(dict(request.query_params))
    except ValidationError as error:
        faults = [{**fault, "loc": ("query", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None
