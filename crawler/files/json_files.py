"""Reads JSON Lines, and JSON documents of any size."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any

import ijson

from crawler.files import geojson, yelp
from crawler.files.columns import USUAL, folded
from crawler.files.finding import File
from crawler.files.objects import MAX_DEPTH, Objects, Unreadable, object_sheets
from crawler.files.sheets import IsColumnName, Sheet
from venuedata.errors import UserError

LINE_SUFFIXES = (".jsonl", ".ndjson", ".geojsonl")
SUFFIXES = (".json", ".geojson", *LINE_SUFFIXES)

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # numbers stay as typed
_IDENTIFYING = {"id", "name", "title", *map(folded, USUAL["venue"]["venue_id"])}


def json_sheets(file: File, encoding: str, _: IsColumnName) -> list[Sheet]:
    if _has_an_object_on_each_line(file, encoding):
        return _sheets(file.name, partial(_lines, file, encoding))
    paths = _paths_of_rows(file, encoding)
    names = {
        path: f"{file.name} ({path.removesuffix('.item')})" if len(paths) > 1 else file.name for path in paths
    }
    return [sheet for path in paths for sheet in _sheets(names[path], partial(_items, file, encoding, path))]


def _sheets(name: str, objects: Objects) -> list[Sheet]:
    first = next((item for _, item in islice(objects(), 10) if isinstance(item, dict)), {})
    if geojson.is_feature(first):
        return object_sheets(name, partial(geojson.venues, objects))
    return yelp.yelp_sheets(name, first, objects) or object_sheets(name, objects)


def _has_an_object_on_each_line(file: File, encoding: str) -> bool:
    with file.text(encoding) as text:
        first, *others = [line for line in text.read(1_000_000).split("\n") if line.strip()] or [""]
    if file.suffix in LINE_SUFFIXES:
        return not first.lstrip().startswith("[")
    return bool(others) and isinstance(_decoded(first), dict)


def _lines(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    return ((number, _decoded(line)) for number, line in enumerate(file.lines(encoding), 1) if line.strip())


def _decoded(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return Unreadable(line.strip())


def _items(file: File, encoding: str, path: str) -> Iterator[tuple[int, Any]]:
    with _document(file, encoding) as stream:
        yield from enumerate(ijson.items(stream, path), 1)


def _paths_of_rows(file: File, encoding: str) -> list[str]:
    """Where the rows are: in the outermost lists of objects, or in the one venue that holds such lists."""
    lists, identified = _outline(file, encoding)
    keys = {path.removesuffix(".item").rpartition(".")[2].lower() for path in lists}
    if not keys & set(USUAL["collections"]):
        for holder in sorted(identified, key=len):
            if all(not holder or path.startswith(f"{holder}.") for path in lists):
                return [holder]
    return lists or [""]


def _outline(file: File, encoding: str) -> tuple[list[str], set[str]]:
    """The paths of the outermost lists' objects, and of other objects that have an id or a name."""
    lists: dict[str, None] = {}
    identified, list_depth = set(), 0
    keys: list[str] = []
    with _document(file, encoding) as stream:
        # `ijson.parse` would spell out every path of a buffer first, which takes gigabytes on deep nesting.
        for event, value in ijson.basic_parse(stream):
            if event == "map_key":
                keys[-1] = value
            elif event in ("start_map", "start_array"):
                if len(keys) == MAX_DEPTH:
                    raise UserError(f"{file.name} is nested more than {MAX_DEPTH} levels deep.")
                if event == "start_map" and list_depth == len(keys) > 0:
                    lists[".".join(keys)] = None
                keys.append("item")
                list_depth = list_depth or (len(keys) if event == "start_array" else 0)
            elif event in ("end_map", "end_array"):
                list_depth = 0 if list_depth == len(keys) else list_depth
                keys.pop()
            elif not list_depth and keys and folded(keys[-1].rpartition(".")[2]) in _IDENTIFYING:
                identified.add(".".join(keys).rpartition(".")[0])
    return list(lists), identified


@contextmanager
def _document(file: File, encoding: str) -> Iterator[Any]:
    with file.text(encoding) as text:
        try:
            yield SimpleNamespace(read=lambda size: text.read(size).encode())  # ijson wants UTF-8
        except ijson.JSONError as error:
            raise UserError(f"{file.name} is not valid JSON: {_described(error)}.") from None


def _described(error: Exception) -> str:
    """The parser gives its complaint, and on the next line the text around the fault."""
    (message,) = error.args
    cause, *lines = (message.decode(errors="replace") if isinstance(message, bytes) else message).splitlines()
    near = "".join(lines[:1]).strip()
    return cause.strip(" .") + (f", near `{near}`" if near else "")
