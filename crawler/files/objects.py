"""Flattens nested objects into rows whose columns are dotted paths."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from crawler.files.columns import USUAL
from crawler.files.sheets import BOOKKEEPING, FAULT, RAW, ROW, SAMPLE_ROWS, Sheet, batched, tidied

MAX_DEPTH = 32
MAX_COLUMNS = 500  # more come from keys that are data, such as ids or dates; a batch keeps its first ones

Object = dict[str, Any]
Objects = Callable[[], Iterable[tuple[int, Any]]]  # each with its row number; may be called again

_NESTS = frozenset(USUAL["nests"])


class Unreadable(str):
    """Text that should have been an object."""


def object_sheets(name: str, objects: Objects) -> list[Sheet]:
    """A sheet of the objects, and one for each list of events that they hold, such as a venue's reviews."""
    sample = (item for _, item in islice(objects(), SAMPLE_ROWS) if isinstance(item, dict))
    nests = sorted({key for item in sample for key, value in item.items() if _is_nest(key, value)})
    inner = (Sheet(f"{name} ({nest})", partial(_batches, objects, nest), nest) for nest in nests)
    return [Sheet(name, partial(_batches, objects, "")), *inner]


def _is_nest(key: str, value: Any) -> bool:
    return (
        key.lower() in _NESTS and isinstance(value, list) and all(isinstance(one, dict) for one in value[:1])
    )


def _batches(objects: Objects, nest: str) -> Iterator[pl.DataFrame]:
    for rows in batched(_rows(objects(), nest), _characters):
        names = list(dict.fromkeys(name for row in rows for name in row if name not in BOOKKEEPING))
        schema = dict.fromkeys(names[:MAX_COLUMNS], pl.String) | BOOKKEEPING
        yield tidied(pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema))


def _characters(row: Object) -> int:
    return sum(len(cell) for cell in row.values() if type(cell) is str)


def _rows(objects: Iterable[tuple[int, Any]], nest: str) -> Iterator[Object]:
    for number, item in objects:
        if not isinstance(item, dict):
            if not nest:
                written = item if isinstance(item, Unreadable) else json.dumps(item, default=str)
                yield {ROW: number, FAULT: "not a JSON object", RAW: _cell(written)}
            continue
        row: Object = {}
        _flatten(item, "", row)
        row[ROW] = number
        if not nest:
            yield row
        elif isinstance(events := item.get(nest), list):
            for event in events:
                inner: Object = {}
                _flatten(event, nest, inner)
                yield inner | row


def _flatten(value: Any, path: str, row: Object, depth: int = 0) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            if inner is None or depth == MAX_DEPTH:
                continue
            name = f"{path}.{key}" if path else key
            if type(inner) is str and name.isidentifier():  # most cells, and worth the short cut
                row[name] = _cell(inner)
            elif not (depth == 0 and _is_nest(key, inner)):
                _flatten(inner, _cell(name).lstrip("^*#") or "_", row, depth + 1)
    elif isinstance(value, list):
        _flatten_list([item for item in value if item is not None], path, row, depth)
    elif value is not None:
        row[path] = _cell(value)


def _flatten_list(items: list[Any], path: str, row: Object, depth: int) -> None:
    """`categories.title` holds every item's title. A pair, such as coordinates, is also `.0` and `.1`."""
    gathered: dict[str, list[str]] = {}
    for item in items if depth < MAX_DEPTH else ():
        cells: Object = {}
        _flatten(item, path, cells, depth + 1)
        for name, cell in cells.items():
            gathered.setdefault(name, []).append(cell)
    for name, values in gathered.items():
        # The closing mark says that the comma in a lone "Beer, Wine & Spirits" divides nothing.
        row[name] = ";".join(values) + (";" if len(values) == 1 and "," in values[0] else "")
    if len(pair := gathered.get(path, ())) in (2, 3):
        row |= {f"{path}.{index}": cell for index, cell in enumerate(pair)}


def _cell(value: Any) -> str:
    text = str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON allows half an emoji
