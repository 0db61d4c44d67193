"""References: where they are, and what is wrong with where Cesium found them to lead."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from codegen.czml import rules
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.vocabulary import values as v
from codegen.czml.vocabulary.packet import LINE_MATERIAL
from codegen.czml.walk import Entry
from codegen.czml.wording import label, listing, show, suggestion

TOKEN = re.compile(r"\\(.)|([#.])|([^\\#.]+)", re.S)
FORM = 'Write "id#property", as in "truck#position" or "truck#point.color"; "#position" is the packet\'s own.'
#: Cesium's names for properties that are written under another.
RENAMED = {"gltf": "uri", "positions": "hierarchy"}


class Reference(NamedTuple):
    path: Path
    text: str
    #: What it must evaluate to; empty if anything will do.
    yields: str


def split_reference(text: str) -> tuple[str, tuple[str, ...]]:
    """The id and the property names, as Cesium reads them. Without a "#" there are no names."""
    parts = [""]
    for escaped, separator, plain in TOKEN.findall(text):
        if separator == ("#" if len(parts) == 1 else "."):
            parts.append("")
        else:
            parts[-1] += escaped + separator + plain
    return parts[0], tuple(parts[1:])


def references_in(entry: Entry) -> Iterator[Reference]:
    path, kind, data = entry
    for key in kind.links if isinstance(data, dict) else ():
        waiting = [((*path, key), data.get(key))]
        for place, item in waiting:
            if isinstance(item, str):
                yield Reference(place, item, v.POSITION.yields if key == "velocityReference" else kind.yields)
            elif isinstance(item, list):
                waiting += [((*place, number), child) for number, child in enumerate(item)]


def targets_of(reference: Reference, document: Document) -> list[int]:
    name, _ = split_reference(reference.text)
    return document.by_id.get(name, []) if name else document.entity(reference.path[0])


def check_written(reference: Reference, document: Document, report: Report) -> bool:
    """Whether the reference is well formed and names a packet, so that Cesium can be asked to follow it."""
    path, text, _ = reference
    name, names = split_reference(text)
    if report.cause(path):
        return False
    if not names or not all(names):
        path = path[: path.index("references") + 1] if "references" in path else path
        report.fault(rules.REFERENCE, path, f"{label(path)} is {show(text)}, which is not a reference.", FORM)
    elif name and name not in document.by_id:
        message = f"{label(path)} is {show(text)}, but no packet has the id {show(name)}."
        known = [other for other in list(document.by_id)[:500] if other != "document"]
        hint = suggestion(name, known, f"The ids are {listing(known, 12)}.")
        report.fault(rules.REFERENCE, path, message, hint)
    else:
        return True
    return False


def check_followed(reference: Reference, facts: dict[str, Any], document: Document, report: Report) -> None:
    path, text, yields = reference
    name, names = split_reference(text)
    targets = targets_of(reference, document)
    if any(report.cause((index, *names[:2])) for index in targets):
        return
    start = f"{label(path)} is {show(text)}"
    if facts["cycle"]:
        own = f"{document.packets[path[0]].get('id')}#{label(path[:-1])}"
        message = f"{start}, so {show(own)} leads round a cycle of references and never to a value."
        about = [(index, *names[:2]) for index in targets]
        report.fault(rules.REFERENCE, path, message, "Give one of them a value of its own.", about=about)
    elif (depth := facts["depth"]) < len(names):
        holder = f"{show(name) if name else 'the packet'} has no {'.'.join(names[: depth + 1])}"
        hint = _instead(name, names, depth, facts["keys"], [document.packets[index] for index in targets])
        report.fault(rules.REFERENCE, path, f"{start}, but {holder}.", hint)
    elif not facts["property"]:
        hint = f"Add one of its properties: {listing(facts['keys'])}." if facts["keys"] else FORM
        report.fault(
            rules.REFERENCE, path, f"{start}, which is not a property that can be referred to.", hint
        )
    elif yields and facts["yields"] not in (yields, ""):
        message = f"{start}, which gives a {facts['yields']} where a {yields} is needed."
        report.fault(rules.REFERENCE, path, message, "Refer to a property of the same kind.")
    elif path[-1] == "velocityReference" and facts["constant"]:
        report.doubt(rules.REFERENCE, path, f"{start}, which never moves, so it gives no direction.")


def _instead(name: str, names: tuple[str, ...], depth: int, keys: list[str], packets: list[Any]) -> str:
    missing = names[depth]
    custom = [packet["properties"] for packet in packets if isinstance(packet.get("properties"), dict)]
    if depth == 0 and any(missing in properties for properties in custom):
        meant = ("properties", *names)
    elif missing in LINE_MATERIAL.fields:
        meant = (*names[:depth], *names[depth + 1 :])
    elif RENAMED.get(missing) in keys:
        meant = (*names[:depth], RENAMED[missing])
    else:
        return suggestion(missing, keys, f"It has {listing(keys)}." if keys else "")
    return f"Write {show(name + '#' + '.'.join(meant))}."
