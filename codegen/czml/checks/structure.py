"""The document packet, ids and parents."""

import re
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Document
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import EXTENSIONS, GRAPHICS
from codegen.czml.wording import listing, show, suggestion
from codegen.packets import Packet

HEADER = '{"id": "document", "version": "1.0"}'
HEADER_KEYS = ("clock", "version")
ENTITY_KEYS = ("position", "orientation", *GRAPHICS)


def header_index(document: Document) -> int | None:
    """Where the document packet is, even if it is misplaced or misnamed."""
    if "document" in document.by_id:
        return document.by_id["document"][0]
    first = document.packets[0]
    looks_like_one = isinstance(first, dict) and any(key in first for key in HEADER_KEYS)
    return 0 if looks_like_one and not any(key in first for key in ENTITY_KEYS) else None


def check_structure(document: Document, report: Report) -> None:
    header = header_index(document)
    _check_header(document, header, report)
    for index, packet in enumerate(document.packets):
        if not isinstance(packet, dict):
            message = f"The document holds {show(packet)}, which is not a packet."
            report.fault(rules.JSON, (index,), message, "Each item of the list is an object with an id.")
        elif index == header:
            _check_document_keys(index, packet, report)
        else:
            _check_id(document, index, report)
            if packet.get("id") != "document":
                _check_entity_keys(index, packet, report)
    _check_parents(document, report)


def _check_header(document: Document, index: int | None, report: Report) -> None:
    if index is None:
        report.fault(rules.HEADER, (), "There is no document packet.", f"Start the list with {HEADER}.")
        return
    packet = document.packets[index]
    if packet.get("id") != "document":
        found = f"the id {show(packet['id'])}" if "id" in packet else "no id"
        message = f'The first packet has {found}; the document packet\'s id is always "document".'
        report.fault(rules.HEADER, (index, "id"), message, f"Start the list with {HEADER}.")
    elif index:
        message = "The document packet is not the first packet."
        report.fault(rules.HEADER, (index, "id"), message, "Move it to the start of the list.")
    version = packet.get("version")
    if not (isinstance(version, str) and re.fullmatch(r"1\.[^.]*", version)):
        found = f"the version {show(version)}" if "version" in packet else "no version"
        hint = 'Write "version": "1.0", as a string.'
        report.fault(rules.HEADER, (index, "version"), f"The document packet has {found}.", hint)


def _check_document_keys(index: int, packet: Packet, report: Report) -> None:
    if misplaced := [key for key in ENTITY_KEYS if key in packet]:
        report.fault(
            rules.IGNORED,
            (index, misplaced[-1]),
            f"The document packet is not an entity, so Cesium ignores its {listing(misplaced)}.",
            "Put them in a packet with another id.",
        )


def _check_entity_keys(index: int, packet: Packet, report: Report) -> None:
    for key in packet:
        if key in HEADER_KEYS:
            message = f"Cesium reads {key} only on the document packet."
            report.fault(
                rules.IGNORED, (index, key), message, 'Move it to the packet whose id is "document".'
            )
        elif key == "delete" and packet[key] is True and len(packet) > 2:
            message = "delete is true, so Cesium removes the entity and ignores the rest of the packet."
            report.fault(
                rules.IGNORED, (index, key), message, "To end an entity in time, give it an availability."
            )
        elif key in EXTENSIONS:
            message = f"{key} needs a commercial plug-in; Cesium alone draws nothing for it."
            hint = "Use a cylinder with a topRadius of 0 for a cone, a partial ellipsoid or a polyline."
            report.fault(rules.IGNORED, (index, key), message, hint)


def _check_id(document: Document, index: int, report: Report) -> None:
    name = document.packets[index].get("id")
    if name is None or name == "":
        report.fault(rules.IDS, (index, "id"), "The packet has no id.", "Give every packet a unique id.")
    elif not isinstance(name, str):
        report.fault(rules.IDS, (index, "id"), f"The id {show(name)} is not a string.", "Put it in quotes.")
    elif (first := document.by_id[name][0]) != index:
        report.fault(
            rules.IDS,
            (index, "id"),
            f"The id {show(name)} is a duplicate: packet {document.sources[first]} has it too, and Cesium "
            "merges the two into one entity.",
            "Give each entity its own id, and put all of its properties in one packet.",
            about=[(first,), (index,)],
        )


def _check_parents(document: Document, report: Report) -> None:
    parents: dict[str, tuple[str, int]] = {}
    for index, packet in enumerate(document.packets):
        parent: Any = packet.get("parent") if isinstance(packet, dict) else None
        if not isinstance(parent, str):
            continue
        if parent not in document.by_id:
            if not report.cause((index, "parent")):
                hint = suggestion(
                    parent, list(document.by_id)[:500], "Add a packet with that id, or drop parent."
                )
                report.fault(
                    rules.REFERENCE, (index, "parent"), f"No packet has the id {show(parent)}.", hint
                )
        elif isinstance(packet.get("id"), str):
            parents[packet["id"]] = parent, index
    while parents:
        # Each link is taken out as it is followed, so the whole search is linear.
        name, chain = next(reversed(parents)), {}
        while name in parents:
            chain[name] = parents.pop(name)
            name = chain[name][0]
        if name in chain:
            names = list(chain)
            cycle = " -> ".join([*names[names.index(name) :], name])
            report.fault(
                rules.REFERENCE,
                (chain[name][1], "parent"),
                f"The parents form a cycle: {cycle}.",
                "Remove one parent.",
                about=[(index, "parent") for _, index in chain.values()],
            )
