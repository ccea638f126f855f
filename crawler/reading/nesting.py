"""Refuses a page whose elements nest so deeply that parsing it would take minutes."""

import re
from collections import Counter

from crawler.limits import NESTING, Skipped

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"""|<(/?)([a-z][^\s/<>]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+""",
    re.DOTALL | re.IGNORECASE,
)
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_CLOSED_BY_THE_NEXT = {"a", "dd", "dt", "li", "option", "p", "path", "td", "th", "tr"}
_NEVER_NESTED = _EMPTY | _CLOSED_BY_THE_NEXT
_INLINE = {"b", "em", "font", "i", "small", "span", "strong", "u"}


def check_nesting(html: str) -> None:
    if html.count("<") <= NESTING:
        return
    stack: list[str] = []
    opened: Counter[str] = Counter()
    for _, closing, name in _TAG.findall(html):
        name = name.lower()
        if not name or name in _NEVER_NESTED:
            continue
        if not closing:
            stack.append(name)
            opened[name] += 1
            if len(stack) > NESTING:
                raise Skipped("nested too deeply", f"over {NESTING} elements")
        elif opened[name] and (name not in _INLINE or stack[-1] in _INLINE):  # </span> closes no <div>
            while (top := stack.pop()) != name:
                opened[top] -= 1
            opened[name] -= 1
