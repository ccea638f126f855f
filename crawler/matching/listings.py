"""A venue as one source lists it, spelled so that two listings can be compared."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
KINDS = frozenset(WORDS["kinds"])
LONGEST_TEXT = 200
PHONE_DIGITS = (7, 9)  # fewer are no number; more may be a country code or a trunk prefix

_FILLER = frozenset(WORDS["filler"])
_DIRECTIONS = frozenset(WORDS["directions"].values())
_NOT_THE_STREET = _FILLER | _DIRECTIONS | set(WORDS["street_kinds"])
_SPELLINGS = WORDS["directions"] | WORDS["ordinals"]
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i", "ة": "ه", "ى": "ي"})
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese by the character
_UNIT = re.compile(r"(?:\b(?:suite|ste|unit|floor|fl|apt)\b\.?|#)\s*\w+", re.IGNORECASE)
_DIRECTIONS_TO_IT = re.compile(r"(?<=\S)\s+(?:between|near|at|off|in|corner of)\s.*|\(.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Address:
    number: str | None
    street: frozenset[str]
    directions: frozenset[str]


@dataclass(frozen=True, slots=True)
class Listing:
    venue_id: str
    source: str
    name: tuple[str, ...]
    position: tuple[float, float] | None
    address: Address | None
    city: str
    phone: str


def listing(venue: Mapping[str, Any]) -> Listing:
    name = words(venue.get("name"))
    lat, lon = venue.get("lat"), venue.get("lon")
    return Listing(
        venue["venue_id"],
        venue.get("source") or "",
        tuple([word for word in name if word not in _FILLER] or name),
        None if lat is None or lon is None else (lat, lon),
        _address(venue.get("address") or ""),
        " ".join(words(venue.get("city"))),
        _phone(venue.get("phone") or ""),
    )


def words(text: str | None) -> list[str]:
    """In lower case, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", (text or "")[:LONGEST_TEXT].casefold())
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter)).translate(
            _LETTERS
        )
    return _WORD.findall(re.sub(r"\s?['’`]", "", letters))


def _phone(text: str) -> str:
    first = re.split(r"[;,]|\b(?:or|ext)|x", text[:LONGEST_TEXT].lower())[0]
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", first))
    return digits[-PHONE_DIGITS[1] :] if len(digits) >= PHONE_DIGITS[0] and len(set(digits)) > 1 else ""


def _address(text: str) -> Address | None:
    """Reads the street's own line, which is the first to hold a number, with the number at either end."""
    lines = re.split(r"[,\n]", _DIRECTIONS_TO_IT.sub("", _UNIT.sub("", text[:LONGEST_TEXT])))
    at = next((at for at, line in enumerate(lines) if re.search(r"\d", line)), 0)
    parts = words(lines[at])
    if len(parts) == 1 and parts[0].isdecimal():  # "12, rue de Rivoli" and "Via Roma, 12"
        parts += words(lines[at - 1] if at else "".join(lines[1:2]))
    parts = [_SPELLINGS.get(part, part) for part in parts]
    number = next((part for part in parts if re.fullmatch(r"\d+[a-z]?", part)), None)
    if number:
        parts.remove(number)
    street = {re.sub(r"(?<=\d)(st|nd|rd|th)$|(?<=\w{3})(strasse|str)$", "", part) for part in parts}
    if not number and not street - _NOT_THE_STREET:
        return None
    return Address(
        number and re.sub(r"\D", "", number),
        frozenset(street - _NOT_THE_STREET),
        frozenset(street & _DIRECTIONS),
    )
