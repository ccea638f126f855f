"""Splits text into forms, which are words, numbers and symbols, and evens out their spelling."""

import html
import re
import unicodedata
from functools import lru_cache

from recommender.text.wordlists import listed_words

END_OF_TEXT = "\n"

_LETTER = r"[\w\u0300-\u036f\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]"
# A hyphen inside a word only separates; after a space it is a dash.
_FORM = re.compile(
    rf" |[0-9]+[.,:][0-9]+|{_LETTER}+(?:'{_LETTER}+)*|[:;]-?[()]|<3|(?<!\w)-|[^\s\ufe0f\u200b-\u200f-]|\n"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")
# Chinese is segmented into words. Japanese hiragana, which write the particles, stand one by one.
_UNSPACED = re.compile(r"[\u3400-\u9fff]+|[\u3041-\u3096]")
# The segmenter joins negators and adverbs of degree to the next word, where they would be lost.
_CHINESE_MODIFIER = re.compile(r"(?<!\S)(不(?![错过少但仅管然])|没(?!有)|[很太挺]|超(?![级值时过市]))(?=\S)")
_STRETCHED = re.compile(r"([^\W\d\u3400-\u9fff])\1{2,}")
_DOUBLED_ARABIC = re.compile(r"([^ل])\1+")
_ARABIC_LETTERS = str.maketrans("أإآٱىیةؤئکڤ", "ااااييهءءكف", "ـ")
_SENTENCE = re.compile(r"(?:[^.!?\n。！？؟…]|(?<=[0-9])\.(?=[0-9]))+[.!?。！？؟…]*")


def forms_of(text: str) -> list[str]:
    return [form for form in forms_and_spaces(tidied(text)) if form != " "]


def forms_and_spaces(tidy: str) -> list[str]:
    """No form reaches across a space, so a tidy text may be split there first."""
    return _FORM.findall(tidy)


def tidied(text: str) -> str:
    """In lower case, with spaces between Chinese words, and without web addresses."""
    text = html.unescape(text).replace("`", "'")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("’", "'").replace("´", "'"))
        text = _UNSPACED.sub(_segmented, text)
    if "://" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    return text.lower()


def sentences_of(text: str) -> list[str]:
    return [sentence for found in _SENTENCE.findall(text) if (sentence := found.strip())]


def _segmented(run: re.Match[str]) -> str:
    import rjieba  # loads its dictionary

    return _CHINESE_MODIFIER.sub(r"\1 ", f" {' '.join(rjieba.cut(run[0]))} ")


@lru_cache(1 << 18)
def script_of(form: str) -> str:
    """The first word of the Unicode name of the form's first letter; empty for numbers and symbols."""
    letter = next((character for character in form if character.isalpha()), " ")
    script = unicodedata.name(letter, "SPACE").split()[0]
    return {"SPACE": "", "HIRAGANA": "CJK", "KATAKANA": "CJK"}.get(script, script)


def without_marks(form: str) -> str:
    if form.isascii():
        return form
    return "".join(
        letter for letter in unicodedata.normalize("NFD", form) if not unicodedata.combining(letter)
    )


def normalised(form: str, language: str) -> str:
    """Undoes stretched letters ("sooo goood"), and what Arabic and English spell in several ways."""
    if language == "ar":
        return _DOUBLED_ARABIC.sub(r"\1", without_marks(form.translate(_ARABIC_LETTERS))) or form
    if language == "en":
        form = without_marks(form) or form
    if not _STRETCHED.search(form):
        return form
    doubled = _STRETCHED.sub(r"\1\1", form)
    return doubled if doubled in listed_words(language) else _STRETCHED.sub(r"\1", form)
