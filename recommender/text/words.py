"""What is known of a form in a language: its stem and its role in a sentence."""

import re
import threading
import zlib
from collections.abc import Callable
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from recommender.text.languages import language_in
from recommender.text.spelling import normalised, script_of, without_marks
from recommender.text.wordlists import read_lists

LONGEST_FORM = 40  # characters; the rest of a longer run of letters is not read


class Role(IntEnum):
    CONTENT = 0
    STOP = 1
    NEGATOR = 2
    BOOSTER = 3  # very
    DAMPER = 4  # slightly
    EXCESS = 5  # too
    DOUBT = 6  # would, if
    JOINER = 7  # and; this role and those below it begin a new clause
    PAUSE = 8  # a comma
    CONCESSION = 9  # although
    CONTRAST = 10  # but
    END = 11  # of a sentence


class Word(NamedTuple):
    form: str
    language: str
    stem: str
    base: str  # what word lists match
    role: Role
    term: int  # a hash of the stem that is the same in every process
    key: int  # a hash of the language and the base, which is never saved


# Light stemming after Larkey, Ballesteros and Connell's light10; three letters always remain.
_ARABIC_AFFIXES = re.compile(r"(?:[وف]?(?:[بك]?ال|لل))?(.{3,}?)(?:ت?(?:ها|هم|كم)|ات|ون|ين|يه|ه|ي|ا)?")
_SHORT_ARABIC_NOUN = re.compile(r"[وف]?[بك]?ال(..)")
_ENGLISH_NOT = re.compile(
    r".+n't|cannot|(?:do|does|did|is|was|are|were|has|have|had|wo|ca|ai|would|could|should)nt"
)
_ENGLISH_ENDINGS = re.compile(r"(?<=..)'s$|(?<=..[^sui])s$|(?<=[cs]h)es$|(?<=ss|to)es$")
_STEMMING = threading.Lock()  # a Snowball stemmer has state


@lru_cache(1 << 18)
def read_word(form: str, text_language: str) -> Word:
    language = language_in(script_of(form), text_language)
    form = normalised(form[:LONGEST_FORM], language)
    plain = "not" if language == "en" and form[-1] == "t" and _ENGLISH_NOT.fullmatch(form) else form
    role = _role(plain, language)
    stem = _stem(plain, language) if role <= Role.STOP else plain
    # English stems join too much for word lists: "awful" with "aw", "manager" with "managed".
    base = _singular(plain) if language == "en" else stem
    return Word(form, language, stem, base, role, term_of(stem), hash((language, base)) % 2**64)


def term_of(stem: str) -> int:
    return zlib.crc32(stem.encode(errors="replace"))


def _singular(form: str) -> str:
    return _ENGLISH_ENDINGS.sub("", form) if form[-1] == "s" else form


def _stem(form: str, language: str) -> str:
    if language == "ar":
        parts = _SHORT_ARABIC_NOUN.fullmatch(form) or _ARABIC_AFFIXES.fullmatch(form)
        stem = parts[1] if parts else form
        return stem.removeprefix("و") if len(stem) > 3 else stem
    with _STEMMING:
        stem = _stemmer(language)(form)
    return stem if stem.isascii() or script_of(form) != "LATIN" else without_marks(stem)


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    names = read_lists("languages").get(language, {}).get("snowball")
    return Stemmer.Stemmer(names[0], 0).stemWord if names else str


def _role(form: str, language: str) -> Role:
    roles = _roles(language)
    if form in roles:
        return roles[form]
    if language == "ar" and form[0] == "و" and form[1:] in roles:  # "and" is written as a prefix
        return roles[form[1:]]
    return Role.CONTENT if script_of(form) else Role.STOP


@cache
def _roles(language: str) -> dict[str, Role]:
    markers = read_lists("languages").get(language, {}).get("marker", [])
    lists = [("stop", markers), *read_lists("grammar").get(language or "symbols", {}).items()]
    roles = {normalised(form, language): Role[name.upper()] for name, forms in lists for form in forms}
    return roles if language else {**roles, ",": Role.PAUSE, "\n": Role.END}
