"""Reads `venuerank.toml`."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Discriminator, Field, SecretStr, Tag, ValidationError, field_validator

from cep.options import RuleOptions
from crawler.files.options import Folder
from crawler.options import CrawlOptions, Site
from recommender.options import TrainingOptions
from recommender.ranking.options import PublishOptions
from recommender.text.options import TextOptions
from venuedata.errors import UserError
from venuedata.options import Options
from venuerank.web.options import WebOptions


def _kind_of_source(source: Any) -> str:
    return (
        "folder"
        if isinstance(source, Folder) or (isinstance(source, dict) and "folder" in source)
        else "site"
    )


Source = Annotated[
    Annotated[Site, Tag("site")] | Annotated[Folder, Tag("folder")], Discriminator(_kind_of_source)
]


class Settings(Options):
    zone: str = "UTC"
    """The time zone whose calendar days are ranked, such as "America/New_York"."""
    hour: int = Field(4, ge=0, le=23)
    """The hour, in that zone, at which the daily run starts."""
    model: str = "blend"
    """The model to publish."""
    webhook: SecretStr | None = Field(None, examples=["https://chat.example.com/hooks/TOKEN"])
    """Alerts are posted to this address as JSON."""
    keep_models: int = Field(14, ge=1)
    """How many releases, from the latest day back, keep their model. Older ones keep only their lists."""
    stale_hours: float = Field(36, gt=0)
    """`status` and the health route fail when the release or a source is older than this."""
    engine: Literal["local", "spark"] = "local"
    """Where reviews are analysed, neighbours searched and all users ranked: "local" or "spark"."""
    spark_master: str = "local[*]"
    """The Spark master's URL, such as "spark://spark.example.com:7077"."""
    crawl: CrawlOptions = CrawlOptions()
    rules: RuleOptions = RuleOptions()
    text: TextOptions = TextOptions()
    training: TrainingOptions = TrainingOptions()
    publish: PublishOptions = PublishOptions()
    web: WebOptions = WebOptions()
    sources: list[Source] = []

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'"{zone}" is not a time zone; use a name such as "Europe/Paris"') from None
        return zone

    @field_validator("webhook")
    @classmethod
    def _web_address(cls, address: SecretStr | None) -> SecretStr | None:
        if address and not address.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return address or None

    @field_validator("sources")
    @classmethod
    def _distinct_names(cls, sources: list[Site | Folder]) -> list[Site | Folder]:
        names = [source.name for source in sources]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f'two sources are named "{repeated}"')
        return sources


def read_settings(path: Path) -> Settings:
    """The defaults where there is no file."""
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}") from None
    except ValidationError as error:
        raise UserError(f"{path}: {_describe(error.errors()[0])}") from None


def _describe(error: Any) -> str:
    """Names the setting and its fault, and not its value, which may be a secret."""
    place = list(error["loc"])
    if place[:1] == ["sources"] and len(place) > 2:
        place[:3] = [f"sources[{place[1] + 1}]"]
    name = ".".join(map(str, place))
    if error["type"] != "extra_forbidden":
        return f"{name}: {error['msg'].removeprefix('Value error, ')}"
    schema = Settings.model_json_schema()
    known = {field for table in [schema, *schema["$defs"].values()] for field in table.get("properties", ())}
    if place[-1] in known:
        return f"{name} is not a setting: {place[-1]} belongs under another heading, or above them all"
    close = difflib.get_close_matches(str(place[-1]), known, n=1)
    return f"{name} is not a setting" + (f"; did you mean {close[0]}?" if close else "")
