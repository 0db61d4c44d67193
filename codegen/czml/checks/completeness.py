"""Graphics that lack what they need, and entities that lack a graphic."""

from collections.abc import Sequence

from codegen.czml import rules
from codegen.czml.checks.references import Reference, targets_of
from codegen.czml.checks.structure import header_index
from codegen.czml.checks.visibility import is_hidden
from codegen.czml.document import Document
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.vocabulary.values import POSITION
from codegen.czml.walk import constant
from codegen.czml.wording import show
from codegen.packets import Packet

HINTS = {
    "position": f'Add "position": {show(POSITION.example)} to the packet; a parent does not lend one.',
    **dict.fromkeys(
        ("semiMajorAxis", "semiMinorAxis"), "An ellipse needs both axes; for a circle they are equal."
    ),
    **dict.fromkeys(("topRadius", "bottomRadius"), "A cylinder needs both radii; for a cone one is 0."),
    "gltf": "Give the address of a glTF model, or use a box, point or billboard instead.",
    "uri": "Give the address of its tileset.json.",
}
ADD_GRAPHIC = "Add a graphic, such as a point, billboard, label, model, path, polyline or polygon."


def check_complete(document: Document, examined: Sequence[int], report: Report) -> None:
    header = header_index(document)
    for index in examined:
        if index != header and document.entity(index)[0] == index:
            _check_entity(document, index, report)


def _check_entity(document: Document, index: int, report: Report) -> None:
    packets = [(number, document.packets[number]) for number in document.entity(index)]
    graphics: dict[str, tuple[int, set[str]]] = {}
    for number, packet in packets:
        for name, data in packet.items():
            if name in GRAPHICS and isinstance(data, dict):
                graphics.setdefault(name, (number, set()))[1].update(data)
    placed = any("position" in packet for _, packet in packets)
    for name, (number, given) in graphics.items():
        for need in GRAPHICS[name].needs:
            own = need != "position"
            path = (number, name, need) if own else (number, need)
            if not (need in given if own else placed) and not report.cause(path):
                message = f"The {name if own else 'packet'} has no {need}, so the {name} is never drawn."
                hint = HINTS.get(need) or f'Add "{need}": {show(GRAPHICS[name].example[need])}.'
                report.fault(rules.INCOMPLETE, path, message, hint)


def check_drawn(
    document: Document, examined: Sequence[int], references: list[Reference], report: Report
) -> None:
    """Reports what nothing draws. It runs last, since nearly any other fault could be the cause."""
    header = header_index(document)
    if header is None or report.has_faults:
        return
    used = {index for reference in references for index in targets_of(reference, document)}
    paths = [packet["path"] for packet in document.packets if isinstance(packet.get("path"), dict)]
    anchors = {str(packet.get("parent")) for packet in document.packets}
    anchors.update(str(constant(path.get("relativeTo"), "string")) for path in paths)
    for index in examined:
        packet = document.packets[index]
        needed = index in used or packet.get("id") in anchors or "viewFrom" in packet
        if not needed:
            _check_shown(index, packet, report)
    # A document with only a clock is not blank, because the clock moves the sun.
    blank = len(document.packets) > 1 or "clock" not in document.packets[header]
    if blank and not report.has_faults and all(map(GRAPHICS.keys().isdisjoint, document.packets)):
        report.fault(
            rules.INCOMPLETE, (len(document.packets) - 1,), "No packet has a graphic to draw.", ADD_GRAPHIC
        )


def _check_shown(index: int, packet: Packet, report: Report) -> None:
    name, graphics = show(packet.get("id")), [key for key in packet if key in GRAPHICS]
    if graphics and all(is_hidden(packet[key]) for key in graphics):
        message = f"{graphics[0]}.show is false, so nothing of {name} is ever drawn."
        report.fault(
            rules.INVISIBLE, (index, graphics[0], "show"), message, "Drop show, or give it intervals."
        )
    elif not graphics and "position" in packet:
        # A packet with properties may exist only for its data, so it gets just a warning.
        add = report.doubt if "properties" in packet else report.fault
        add(
            rules.INVISIBLE,
            (index,),
            f"{name} has a position but no graphic, so nothing shows it.",
            ADD_GRAPHIC,
        )
