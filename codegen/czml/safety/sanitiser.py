"""Sanitises the HTML of descriptions."""

import re
import time
from collections.abc import Callable
from functools import partial

import nh3

from codegen.czml.wording import show
from codegen.origins import origin_of

# An HTML parser takes time in the square of the depth, and of the attributes in a tag.
MAX_DEPTH = 100
MAX_LENGTH = 200_000
#: Processor time for all of a document's HTML. The largest file of ordinary HTML takes a small part of it.
MAX_SECONDS = 10
STYLES = {
    *("color", "background-color", "opacity", "text-align", "text-decoration", "vertical-align"),
    *("font-family", "font-size", "font-style", "font-weight", "line-height", "white-space"),
    *("width", "max-width", "height", "margin", "padding", "border", "border-collapse", "border-radius"),
}
TAG = re.compile(r"<(/?)([a-z][^\s/<>]*)", re.I)
#: Elements that people need not close, and that do not nest in themselves.
UNCLOSED = frozenset({"br", "hr", "img", "p", "tr", "td", "th", "col", "wbr"})
ACTIVE = re.compile(
    r"<(script|iframe|object|embed|style|link|form|svg|video|audio|meta|base)\b|<[^<>]*(\son\w+=|javascript:)",
    re.I,
)


class Sanitiser:
    def __init__(self, may_load: Callable[[str], bool]) -> None:
        self._blocked: list[str] = []
        self._deadline = time.thread_time() + MAX_SECONDS
        self._cleaner = nh3.Cleaner(
            attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"style", "title"}},
            # A bound method here would make a cycle through the Cleaner, which Python could never free.
            attribute_filter=partial(_filter, may_load, self._blocked),
            filter_style_properties=STYLES,
            url_schemes={"http", "https", "mailto", "data"},
        )

    def clean(self, html: str) -> tuple[str, str]:
        """The safe HTML, and words for what was removed if that is worth telling."""
        if len(html) > MAX_LENGTH:
            return "", f"more than {MAX_LENGTH:,} characters of HTML"
        if time.thread_time() > self._deadline:
            return "", "HTML beyond what can be checked in one document"
        if html.count("<") > MAX_DEPTH and _nests_too_deep(html):
            return "", f"HTML nested more than {MAX_DEPTH} levels deep"
        self._blocked.clear()
        safe = self._cleaner.clean(html)
        if self._blocked:
            return safe, f"the address {show(self._blocked[0])}"
        return safe, "active content" if ACTIVE.search(html) else ""


def _filter(
    may_load: Callable[[str], bool], blocked: list[str], element: str, attribute: str, value: str
) -> str | None:
    if attribute == "src":
        allowed = may_load(value)
    elif attribute in ("href", "cite"):
        allowed = origin_of(value) is not None or value.startswith("mailto:")
    else:
        return value
    if not allowed:
        blocked.append(value)
    return value if allowed else None


def _nests_too_deep(html: str) -> bool:
    opened: list[str] = []
    for closing, name in TAG.findall(html.lower()):
        # A list item ends at the next one, or with its list.
        if opened[-1:] == ["li"] and name in (("ul", "ol") if closing else ("li",)):
            opened.pop()
        if closing and opened[-1:] == [name]:
            opened.pop()
        elif not closing and name not in UNCLOSED:
            opened.append(name)
            if len(opened) > MAX_DEPTH:
                return True
    return False
