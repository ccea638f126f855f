"""What the operator can set about the published lists."""

from pydantic import Field, field_validator

from venuedata.options import Options


class PublishOptions(Options):
    """What is published."""

    categories: tuple[str, ...] = Field((), examples=[["Restaurants", "Cafes"]])
    """Publish only venues in one of these categories, in any letter case. Empty means all."""
    area: tuple[float, float, float] | None = Field(None, examples=[[55.68, 12.57, 15]])
    """Publish only venues in this circle: latitude, longitude and radius in km."""
    hidden: tuple[str, ...] = Field((), examples=[["guide:harbour-grill"]])
    """Ids of venues to leave out of every answer. It takes effect at once, without a run."""
    list_length: int = Field(100, ge=1)
    """How many venues each published list holds. The overall list holds them all."""
    town_km: float = Field(50, gt=0)
    """Nobody is sent further than this from where they are or have been, unless `within` asks for it."""

    @field_validator("area")
    @classmethod
    def _on_earth(cls, area: tuple[float, float, float] | None) -> tuple[float, float, float] | None:
        if area and not (abs(area[0]) <= 90 and abs(area[1]) <= 180 and area[2] > 0):
            raise ValueError("must be a latitude, a longitude and a radius in km, such as [55.68, 12.57, 15]")
        return area
