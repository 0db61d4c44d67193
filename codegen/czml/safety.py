"""What a document may make the browser fetch or show as HTML. This covers every packet, however many."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import nh3

from codegen.czml import rules
from codegen.czml.document import Document, Path
from codegen.czml.references import split_reference
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.wording import label, show
from codegen.options import Options
from codegen.origins import origin_of, url_problem

#: A string's place, and the list or object that holds it under the last key of that place.
Slot = tuple[Path, Any]

ASSETS = {
    name: [(key, "image", "image") for key in ("material", "depthFailMaterial") if key in graphic.fields]
    for name, graphic in GRAPHICS.items()
} | {"billboard": [("image",)], "model": [("gltf",)], "tileset": [("uri",)]}
#: Where a reference may lead for text or an address: Cesium's name for each place, and the written one.
FOLLOWED = {
    ("description",): ("description",),
    ("label", "text"): ("label", "text"),
    ("model", "uri"): ("model", "gltf"),
    **{
        (name, *keys[:2]): (name, *keys)
        for name, places in ASSETS.items()
        for keys in places
        if name != "model"
    },
}
FOLLOWED_HINT = "Write the value itself, or refer to one under properties."
ION_ORIGINS = ("https://api.cesium.com", "https://assets.ion.cesium.com", "https://assets.cesium.com")
STYLES = {
    *(
        "color",
        "background-color",
        "opacity",
        "text-align",
        "text-decoration",
        "vertical-align",
        "white-space",
    ),
    *("font-family", "font-size", "font-style", "font-weight", "line-height", "width", "max-width", "height"),
    *("margin", "padding", "border", "border-collapse", "border-radius"),
}
ACTIVE = re.compile(
    r"<(script|iframe|object|embed|style|link|form|svg|video|audio|meta|base)\b|<[^<>]*(\son\w+\s*=|javascript:)",
    re.I,
)


class Unfollowable(Exception):
    """A reference leads where its text cannot be checked."""


class Safety:
    def __init__(self, document: Document, options: Options, report: Report) -> None:
        self._document = document
        self._options = options
        self._report = report
        self._url_problem = cache(lambda url: url_problem(url, options))
        self._blocked: list[str] = []
        self._cleaner = nh3.Cleaner(
            attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"style", "title"}},
            attribute_filter=self._filter_attribute,
            filter_style_properties=STYLES,
            url_schemes={"http", "https", "mailto", "data"},
        )

    def enforce(self) -> None:
        """Sanitises descriptions in place, and reports addresses that are not allowed."""
        packets = [item for item in enumerate(self._document.packets) if isinstance(item[1], dict)]
        followed: set[Path] = set()
        for index, packet in packets:
            if "description" in packet:
                self._sanitise(index, followed)
        # Addresses come second, because a description can share its text with one.
        followed = set()
        for index, packet in packets:
            for name in ASSETS.keys() & packet.keys():
                for keys in ASSETS[name]:
                    for slot in _slots((index,), packet, (name, *keys)):
                        self._check_asset(slot, followed)

    def _sanitise(self, index: int, followed: set[Path]) -> None:
        packet = self._document.packets[index]
        try:
            slots = list(self._strings(((index, "description"), packet), followed))
        except Unfollowable as error:
            del packet["description"]
            # What it led to is not sanitised, so the next description that leads there must look again.
            followed.clear()
            message = f"The description was removed: it refers to {error}, which cannot be sanitised."
            self._report.fault(rules.REFERENCE, (index, "description"), message, FOLLOWED_HINT)
            return
        for path, holder in slots:
            html = holder[path[-1]]
            if "<" in html:
                self._blocked.clear()
                holder[path[-1]] = self._cleaner.clean(html)
                if self._blocked or ACTIVE.search(html):
                    what = f"the address {show(self._blocked[0])}" if self._blocked else "active content"
                    hint = "A description keeps text, tables, links, and images from allowed origins."
                    self._report.doubt(
                        rules.HTML, path, f"{label(path)} had {what}, which was removed.", hint
                    )

    def _filter_attribute(self, element: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            allowed = self._url_problem(value) is None
        else:
            allowed = (
                attribute not in ("href", "cite") or bool(origin_of(value)) or value.startswith("mailto:")
            )
        if not allowed:
            self._blocked.append(value)
        return value if allowed else None

    def _check_asset(self, slot: Slot, followed: set[Path]) -> None:
        try:
            for path, holder in self._strings(slot, followed):
                url = holder[path[-1]]
                if problem := self._url_problem(url):
                    self._report.fault(rules.ASSET, path, f"{label(path)}: {problem[0]}", problem[1])
                elif not self._options.ion_available and origin_of(url) in ION_ORIGINS:
                    message = f"{label(path)} loads from Cesium ion, but no ion token is set."
                    self._report.doubt(rules.ION, path, message, "An admin can set CESIUM_ION_TOKEN.")
        except Unfollowable as error:
            message = f"{label(slot[0])} refers to {error}, which is not an address that can be checked."
            self._report.fault(rules.ASSET, slot[0], message, FOLLOWED_HINT)

    def _strings(self, start: Slot, followed: set[Path]) -> Iterator[Slot]:
        """Every string that a property can evaluate to, through intervals and references."""
        waiting = [start]
        while waiting:
            path, holder = waiting.pop()
            value = holder[path[-1]]
            if isinstance(value, str):
                yield path, holder
            elif isinstance(value, list):
                waiting += [((*path, number), value) for number in range(len(value))]
            elif isinstance(value, dict):
                waiting += [((*path, key), value) for key in value if key not in ("interval", "reference")]
                if "reference" in value:
                    targets = self._targets(path[0], value["reference"])
                    waiting += [slot for slot in targets if slot[0] not in followed]
                    followed.update(slot[0] for slot in targets)

    def _targets(self, owner: int, reference: Any) -> list[Slot]:
        if not isinstance(reference, str):
            raise Unfollowable(show(reference))
        name, names = split_reference(reference)
        custom = len(names) == 2 and names[0] == "properties" and not names[1].startswith("_")
        keys = names if custom else FOLLOWED.get(names)
        if keys is None or (name == "" and SPECIAL.search(str(self._document.packets[owner].get("id")))):
            raise Unfollowable(show(reference))
        indexes = self._document.by_id.get(name, []) if name else self._document.entity(owner)
        return [slot for index in indexes for slot in _slots((index,), self._document.packets[index], keys)]


# Cesium pastes the owner's id, unescaped, in front of "#...", so these would redirect the reference.
SPECIAL = re.compile(r"[#\\]")


def _slots(path: Path, node: Any, keys: tuple[str, ...]) -> Iterator[Slot]:
    if isinstance(node, list):
        for number, item in enumerate(node):
            yield from _slots((*path, number), item, keys)
    elif isinstance(node, dict) and keys[0] in node:
        if keys[1:]:
            yield from _slots((*path, keys[0]), node[keys[0]], keys[1:])
        else:
            yield (*path, keys[0]), node
