"""Reads the word lists in `lists/`.

A list is a TOML string of expressions, separated by commas or line ends. Braces spell out choices
separated by bars, so `{over|under}cook{|ed}` stands for four words.
"""

import re
import tomllib
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

LISTS = Path(__file__).with_name("lists")

Listed = dict[str, list[str]]

_CHOICES = re.compile(r"\{(.*?)\}")


def spelled_out(listed: str) -> list[str]:
    expressions = []
    for entry in re.split(r"[,\n]", listed):
        pieces = (piece.split("|") for piece in _CHOICES.split(entry))
        expressions += [" ".join("".join(choice).split()) for choice in product(*pieces)]
    return [expression for expression in expressions if expression]


@cache
def read_lists(name: str) -> dict[str, Any]:
    """The lists of a file, by heading. A language that has no file of this kind has no lists."""
    path = LISTS / f"{name}.toml"
    return _spelled_table(tomllib.loads(path.read_text("utf-8"))) if path.exists() else {}


def _spelled_table(table: dict[str, Any]) -> dict[str, Any]:
    return {
        heading: _spelled_table(entry) if isinstance(entry, dict) else spelled_out(entry)
        for heading, entry in table.items()
    }


@cache
def listed_words(language: str) -> frozenset[str]:
    """Every single word in a language's lists."""
    files = (read_lists(f"{kind}/{language}") for kind in ("opinions", "aspects", "contexts"))
    return frozenset(word for file in files for expression in _leaves(file) for word in expression.split())


def _leaves(table: dict[str, Any]) -> list[str]:
    nested = (_leaves(entry) if isinstance(entry, dict) else entry for entry in table.values())
    return [expression for listed in nested for expression in listed]
