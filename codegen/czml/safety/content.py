"""What a document may make the browser fetch or show as HTML. This covers every packet, however many."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from codegen.czml import rules
from codegen.czml.checks.references import split_reference
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.safety.sanitiser import Sanitiser
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.wording import label, show
from codegen.options import Options
from codegen.origins import origin_of, url_problem
from codegen.packets import Packet
from codegen.violations import Rule

#: A value's place, and the list or object that holds it under the last key of that place.
Slot = tuple[Path, Any]
Keys = tuple[str, ...]

TEXTURES = [
    (name, key, "image", "image")
    for name, graphic in GRAPHICS.items()
    for key in ("material", "depthFailMaterial")
    if key in graphic.fields
]
#: Where addresses are written, under the names by which Cesium refers to them.
ASSETS: dict[Keys, Keys] = {
    ("billboard", "image"): ("billboard", "image"),
    ("model", "uri"): ("model", "gltf"),
    ("tileset", "uri"): ("tileset", "uri"),
    **{keys[:-1]: keys for keys in TEXTURES},
}
#: Besides custom properties, the only places where a reference for text or an address may lead.
FOLLOWED: dict[Keys, Keys] = {
    ("description",): ("description",),
    ("label", "text"): ("label", "text"),
    **ASSETS,
}
# Cesium puts a packet's id, unescaped, before "#...". These characters in an id would redirect the reference.
REDIRECTING = re.compile(r"[#\\]")
ION_ORIGINS = ("https://api.cesium.com", "https://assets.ion.cesium.com", "https://assets.cesium.com")


def make_safe(document: Document, options: Options, report: Report) -> None:
    """Sanitises descriptions in place, and reports addresses that are not allowed."""
    url_check = cache(partial(url_problem, options=options))
    packets = [(index, packet) for index, packet in enumerate(document.packets) if isinstance(packet, dict)]
    sanitiser = Sanitiser(lambda url: url_check(url) is None)
    descriptions = [((index, "description"), packet) for index, packet in packets if "description" in packet]
    for path, holder in _Strings(document, report, rules.REFERENCE).behind(descriptions):
        if "<" in holder[path[-1]]:
            holder[path[-1]], removed = sanitiser.clean(holder[path[-1]])
            if removed:
                hint = "A description keeps text, tables, links, and images from allowed origins."
                report.doubt(rules.HTML, path, f"{label(path)} had {removed}, which was removed.", hint)
    # Addresses come second, because a description can share its text with one.
    for path, holder in _Strings(document, report, rules.ASSET).behind(_assets(packets)):
        if problem := url_check(holder[path[-1]]):
            report.fault(rules.ASSET, path, f"{label(path)}: {problem[0]}", problem[1])
        elif not options.ion_available and origin_of(holder[path[-1]]) in ION_ORIGINS:
            message = f"{label(path)} loads from Cesium ion, but no ion token is set."
            report.doubt(rules.ION, path, message, "An admin can set CESIUM_ION_TOKEN.")


def _assets(packets: list[tuple[int, Packet]]) -> list[Slot]:
    used = set().union(*(packet for _, packet in packets))
    places = [keys for keys in ASSETS.values() if keys[0] in used]
    return [slot for index, packet in packets for keys in places for slot in _slots((index,), packet, keys)]


class _Strings:
    """Finds every string that properties can evaluate to, through intervals and references."""

    def __init__(self, document: Document, report: Report, rule: Rule) -> None:
        self._document = document
        self._report = report
        self._rule = rule
        self._followed: set[tuple[int, Keys]] = set()

    def behind(self, properties: list[Slot]) -> Iterator[Slot]:
        waiting = properties[::-1]
        while waiting:
            path, holder = waiting.pop()
            value = holder[path[-1]]
            if isinstance(value, str):
                yield path, holder
            elif isinstance(value, list):
                waiting += [((*path, number), value) for number in range(len(value))]
            elif isinstance(value, dict):
                waiting += [((*path, key), value) for key in value if key not in ("interval", "reference")]
                waiting += self._follow(path, value) if "reference" in value else ()

    def _follow(self, path: Path, value: dict[str, Any]) -> list[Slot]:
        packets, reference = self._document.packets, value["reference"]
        name, names = split_reference(str(reference))
        custom = len(names) == 2 and names[0] == "properties" and not names[1].startswith("_")
        keys = names if custom else FOLLOWED.get(names)
        redirected = not name and REDIRECTING.search(str(packets[path[0]].get("id")))
        if keys is None or redirected or not isinstance(reference, str):
            message = f"{label(path)} refers to {show(reference)}, whose text cannot be checked."
            hint = "Write the value itself, or refer to one under properties."
            self._report.fault(self._rule, (*path, "reference"), message, hint)
            # A person's own file is shown despite this fault, so the reference must be removed.
            del value["reference"]
            value.setdefault("string", "")
            return []
        indexes = self._document.by_id.get(name, []) if name else self._document.entity(path[0])
        if not indexes or (indexes[0], keys) in self._followed:
            return []
        self._followed.add((indexes[0], keys))
        return [slot for index in indexes for slot in _slots((index,), packets[index], keys)]


def _slots(path: Path, node: Any, keys: Keys) -> Iterator[Slot]:
    if isinstance(node, list):
        for number, item in enumerate(node):
            yield from _slots((*path, number), item, keys)
    elif isinstance(node, dict) and keys[0] in node:
        if keys[1:]:
            yield from _slots((*path, keys[0]), node[keys[0]], keys[1:])
        else:
            yield (*path, keys[0]), node
