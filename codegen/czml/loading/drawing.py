"""Judges what Cesium found when it evaluated one entity across the clock."""

from typing import Any

from codegen.czml import rules
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.wording import label, show

Facts = dict[str, Any]

# These are depths in metres. Nothing is drilled below about 12 km, but earthquakes occur down to 700 km.
DEEP = 30_000
DEEPER_THAN_EARTHQUAKES = 800_000
# The metres that a path may dip underground. A straight leg of 70 km sags this far, which no viewer notices.
DIP = 100
CARTESIAN_HINT = (
    "cartesian is metres from the Earth's centre, about 6378137 at the surface. For longitude, latitude and "
    "height use cartographicDegrees."
)


def judge_entity(document: Document, index: int, facts: Facts, clocked: bool, report: Report) -> None:
    if report.cause((index, "position")):
        return
    _judge_position(document, index, facts, report)
    for name, found in facts["graphics"].items():
        path = (next(i for i in document.entity(index) if name in document.packets[i]), name)
        if report.cause(path) or report.cause((index, "position")):
            continue
        if found["lowest"] is not None and -found["highest"] > DEEP:
            _judge_depth(document, (*path, "positions"), -found["lowest"], report)
        if not report.cause(path):
            _judge_geometry(path, found, report)
        if clocked and not report.cause(path) and not report.cause((index, "availability")):
            _judge_visibility(path, found, facts, report)


def _judge_position(document: Document, index: int, facts: Facts, report: Report) -> None:
    path = (index, "position")
    if facts["error"]:
        report.fault(rules.GEOMETRY, path, f"Cesium cannot evaluate the position: {facts['error']}")
    elif facts["lowest"] is None or not facts["graphics"]:
        return
    # A large solid may rightly be centred underground, if it reaches far out from there.
    elif -facts["lowest"] > DEEP and facts["reach"] < -facts["lowest"] / 8:
        _judge_depth(document, path, -facts["lowest"], report)
    elif facts["dip"] is not None and facts["dip"] < min(facts["lowest"], 0) - DIP:
        report.doubt(
            rules.TUNNEL,
            path,
            f"Between its samples the position passes {-facts['dip'] / 1000:,.1f} km underground: "
            "Cesium joins them through the Earth, not over it.",
            'Use {"$route": ...} or {"$orbit": ...}, or add samples.',
        )


def _judge_depth(document: Document, path: Path, depth: float, report: Report) -> None:
    value = document.packets[path[0]]
    for key in path[1:]:
        value = value.get(key, {}) if isinstance(value, dict) else {}
    written = show(value, 400)
    if '"reference' in written and '"cart' not in written:
        return
    cartesian = '"cartesian' in written
    message = f"{label(path)} is {depth / 1000:,.0f} km below the surface: {show(value, 160)}."
    hint = CARTESIAN_HINT if cartesian else "The third number is the height in metres, positive upwards."
    certain = cartesian or depth > DEEPER_THAN_EARTHQUAKES
    (report.fault if certain else report.doubt)(rules.UNDERGROUND, path, message, hint)


def _judge_geometry(path: Path, found: Facts, report: Report) -> None:
    name = path[1]
    if found["notANumber"]:
        message = f"{name}.{found['notANumber']} evaluates to something that is not a finite number."
        report.fault(rules.GEOMETRY, path, message, "Check its values, sample times and interpolation.")
    elif found["error"]:
        hint = "Check its positions and sizes. A line between opposite points of the globe needs one between."
        message = f"The {name} would stop the render loop: {found['error']}"
        report.fault(rules.GEOMETRY, path, message, hint if "positions" in GRAPHICS[name].needs else "")
    elif found["empty"]:
        message = f"The {name} has no extent, so nothing is drawn."
        report.fault(
            rules.INVISIBLE, path, message, "Check that its positions differ and its sizes are above 0."
        )


def _judge_visibility(path: Path, found: Facts, facts: Facts, report: Report) -> None:
    name = path[1]
    if found["lacking"]:
        message = (
            f"The {name} is never drawn: while it is available it has no {' or '.join(found['lacking'])}."
        )
        report.fault(rules.INVISIBLE, path, message, "Make its intervals, samples and availability overlap.")
    elif found["hidden"]:
        message = f"{name}.show is false for all of the clock, so it is never drawn."
        report.fault(rules.INVISIBLE, (*path, "show"), message, "Make it true for an interval.")
    elif name == "path" and not facts["moves"]:
        message = "The path has nothing to trace, because the packet's position is constant."
        report.fault(
            rules.INVISIBLE, path, message, "Sample the position, or draw a fixed line with polyline."
        )
    elif name == "path" and not facts["bounded"] and not {"leadTime", "trailTime"} <= set(found["given"]):
        message = (
            "The path is never drawn: Cesium needs the packet's availability, or both leadTime and trailTime."
        )
        report.fault(rules.INVISIBLE, path, message, "Add the clock's interval as the packet's availability.")
