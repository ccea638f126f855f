"""What the operator can say about files that their columns do not."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from crawler.options import Scale
from venuedata.options import Options

Kind = Literal["venues", "reviews", "checkins"]
DateOrder = Literal["day-first", "month-first"]

SOURCE_NAME = r"^\w[\w.-]*$"  # it becomes part of ids, which `:` and `;` divide


class FileOptions(Options):
    """How files are read."""

    map: dict[str, str] = Field({}, examples=[{"rating": "score", "user_id": "author.id"}])
    """The column that holds a field, where its name is not a usual one. "" leaves the field out."""
    scale: Scale | None = Field(None, examples=[[0, 10]])
    """The worst and the best rating, where they are not 1 and 5."""
    dates: DateOrder | None = Field(None, examples=["day-first"])
    """How to read 01/02/2024 where no other date in the column settles it: "day-first" or "month-first"."""
    encoding: str = "utf-8"
    """The encoding of text files, such as "cp1252" or "utf-16"."""
    kind: Kind | None = Field(None, examples=["reviews"])
    """What the files hold, where their columns mislead: "venues", "reviews" or "checkins"."""
    overwrite: bool = False
    """Replace stored venues and reviews that have the same ids even where they look unrelated."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise ValueError(f'"{encoding}" is not an encoding; use a name such as "cp1252"') from None
        return codecs.lookup(encoding).name


class Folder(FileOptions):
    """A folder whose new and changed files are imported at each run."""

    name: str = Field(pattern=SOURCE_NAME)
    """Names the source in the store, in logs and in the Airflow graph."""
    folder: str
    """Its path, absolute or from the home."""
    prefix: bool = False
    """Start every id with the source's name and a colon, as `import --source` does."""
