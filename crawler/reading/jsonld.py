"""JSON-LD blocks, each read by itself so that a broken one loses nothing else."""

import html
import json
import re
from collections import Counter
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from crawler.reading.items import Item, term

REPAIRED_CHARACTERS = 100_000  # on one page: repair is slow, and on some input its time grows as the square

_PREFIXED_KEY = re.compile(r'"(?:schema:|https?://schema\.org/)\w+"\s*:|"type"\s*:')
_WRAPPING = re.compile(r"\A.*?(?=\{|\[\s*\{)", re.DOTALL)
_STRING_OR_SLIP = re.compile(r'("(?:[^"\\]|\\.)*+(?:"|\\?\Z))|,(?=\s*+[\]}])|[\x00-\x1f]', re.DOTALL)


def read_jsonld(tree: LexborHTMLParser, skipped: Counter[str]) -> list[Any]:
    blocks = []
    allowance = REPAIRED_CHARACTERS
    for script in tree.css('script[type*="ld+json" i]'):
        if not (text := script.text().strip()):
            continue
        decoder = json.JSONDecoder(
            strict=False, object_hook=_unprefixed if _PREFIXED_KEY.search(text) else None
        )
        try:
            block = _decoded(decoder, text) or _decoded(decoder, text := _cleaned(text))
            if block is None and (allowance := allowance - len(text)) >= 0:
                block = _decoded(decoder, _repaired(text))
        except RecursionError:
            block = None
        if block is None:
            skipped["unreadable JSON-LD"] += 1
        else:
            blocks += block
    return blocks


def _decoded(decoder: json.JSONDecoder, text: str) -> list[Any] | None:
    try:
        value = decoder.decode(text)
    except ValueError:
        return None
    return [value] if isinstance(value, dict | list) else None


def _cleaned(text: str) -> str:
    """Without escaping, what surrounds the JSON (CDATA, a semicolon), trailing commas and stray controls."""
    if re.search(r"\{\s*&(?:quot|#0*34|#x22);", text):
        text = html.unescape(text)
    text = _WRAPPING.sub("", text.replace("<![CDATA[", "", 1), count=1)
    if "]]>" in text[-20:]:
        text = text.rpartition("]]>")[0]
    text = text[: max(text.rfind("}"), text.rfind("]")) + 1]
    return _STRING_OR_SLIP.sub(lambda found: found[1] or "", text)


def _repaired(text: str) -> str:
    import json_repair

    try:
        return json_repair.repair_json(text, skip_json_loads=True)
    except ValueError:
        return ""


def _unprefixed(item: Item) -> Item:
    """schema.org's context allows `schema:name` for `name`, and `type` and `id` without their @."""
    return {f"@{key}" if key in ("type", "id") else term(key): value for key, value in item.items()}
