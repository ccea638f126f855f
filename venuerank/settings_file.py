"""Writes a `venuerank.toml` that shows every setting, commented out, with its default."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from venuedata.errors import UserError
from venuerank.settings import Settings

HEADER = "# venuerank's settings. Each is shown with its default, or an example where it has none."
SOURCES = Path(__file__).with_name("sources.toml")


def write_settings(path: Path, text: str) -> None:
    """The file may come to hold a webhook's secret, so it is private to the owner."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        raise UserError(f"{path} is already there; edit it, or delete it to start afresh.")
    path.touch(mode=0o600)
    path.write_text(text, "utf-8")


def commented_settings() -> str:
    return "\n".join([HEADER, *_section(Settings, ()), "", SOURCES.read_text("utf-8")])


def _section(options: type[BaseModel], heading: tuple[str, ...]) -> Iterator[str]:
    if heading:
        yield from ["", "", *_comment(options.__doc__), f"[{'.'.join(heading)}]"]
    sections = {}
    for name, field in options.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, BaseModel):
            sections[name] = type(default)
        elif name != "sources":
            shown = field.examples[0] if field.examples and not default else default
            yield from ["", *_comment(field.description), f"#{name} = {_toml(to_jsonable_python(shown))}"]
    for name, section in sections.items():
        yield from _section(section, (*heading, name))


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(" ".join((text or "").split()), 100, initial_indent="# ", subsequent_indent="# ")


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_toml(key)} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
