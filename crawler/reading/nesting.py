"""Refuses a page whose shape would keep the HTML parser busy for minutes."""

import re
from collections import Counter

from crawler.limits import ATTRIBUTES, NESTING, Skipped

_HARMLESS_LENGTH = 2**17  # so short a page has no room for enough attributes to matter

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"""|<(/?)([a-z][^\s/<>]*+)((?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_NEVER_NESTED = _EMPTY | {"a", "option", "p", "td", "th", "tr"}
_CLOSED_BY = {"li": ("li",), "dd": ("dd", "dt"), "dt": ("dd", "dt")}
_INLINE = {"b", "em", "font", "i", "small", "span", "strong", "u"}


def check_nesting(html: str) -> None:
    if len(html) <= _HARMLESS_LENGTH and html.count("<") <= NESTING:
        return
    stack = [""]
    opened: Counter[str] = Counter()
    for _, closing, name, attributes in _TAG.findall(html):
        if len(attributes) > ATTRIBUTES and len(_ATTRIBUTE.findall(attributes)) > ATTRIBUTES:
            raise Skipped("too large", f"an element has over {ATTRIBUTES} attributes")
        name = name.lower()
        if not name or name in _NEVER_NESTED or (attributes.endswith("/") and opened["svg"]):
            continue
        if not closing:
            if name in _CLOSED_BY.get(stack[-1], ()):
                opened[stack.pop()] -= 1
            stack.append(name)
            opened[name] += 1
            if len(stack) > NESTING + 1:
                raise Skipped("nested too deeply", f"over {NESTING} elements")
        elif opened[name] and (name not in _INLINE or stack[-1] in _INLINE):  # </span> closes no <div>
            while (top := stack.pop()) != name:
                opened[top] -= 1
            opened[name] -= 1
