"""HTML to the text that a reader would see."""

import html
import re
import unicodedata

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r'</?([a-z][\w:-]*+)(?:"[^"]{0,2000}+"|[^<>"])*+>', re.IGNORECASE)
_SIGN_OF_TAGS = re.compile(r"</[a-z]|<br\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufeff\u200b]")
_NOT_WORDS = re.compile(r"[\W_]+")
_BLOCKS = frozenset(
    {"br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
)


def element_text(markup: str) -> str:
    """The text of an element, given as HTML, with a space where a line or cell ends."""
    spaced = _TAG.sub(lambda tag: " " if tag[1].lower() in _BLOCKS else "", _HIDDEN.sub("", markup))
    return tidy(html.unescape(spaced))


def string_text(string: str) -> str:
    """A JSON-LD string, in which templates often leave tags and entities."""
    if "&" in string:
        string = _ENTITY.sub(lambda entity: html.unescape(entity[0]), string)
    return element_text(string) if "<" in string and _SIGN_OF_TAGS.search(string) else tidy(string)


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_CONTROLS.sub("", text).split())


def folded(text: str | None) -> str:
    """Equal for texts that differ only in case, spaces and punctuation."""
    return (_NOT_WORDS.sub("", text.casefold()) or text) if text else ""
