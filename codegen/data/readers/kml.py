"""KML placemarks: their geometry, data, colours and timed tracks."""

import re
from collections import Counter
from itertools import zip_longest
from typing import Any
from xml.etree.ElementTree import Element

from codegen.data.columns import Record
from codegen.data.errors import Skip, quoted
from codegen.data.readers import geometry
from codegen.data.readers.rows import Rows

SHAPES = ("Point", "LineString", "LinearRing", "Polygon", "Model")
UNREAD = ("GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink")
#: Each style's column, named as in the simplestyle convention for GeoJSON.
COLOURS = {"IconStyle": "marker-color", "LineStyle": "stroke", "PolyStyle": "fill"}
SPACED_COMMA = re.compile(r" ?, ?")


def read_kml(root: Element, rows: Rows) -> Rows:
    styles = _shared_styles(root)
    folders = {child: folder for folder in root.iter("Folder") for child in folder}
    seen: Counter[str] = Counter()
    for number, placemark in enumerate(root.iter("Placemark"), 1):
        place = f"Placemark {number}"
        record = _record(placemark, folders.get(placemark))
        record |= styles.get(_text(placemark, "styleUrl"), {}) | _colours(placemark.find("Style"))
        if tracks := list(placemark.iter("Track")):
            name = record.get("name") or place
            seen[name] += 1
            _add_track(
                rows, place, record | {"track": name + (f" ({seen[name]})" if seen[name] > 1 else "")}, tracks
            )
            continue
        try:
            rows.add(place, record, geometry.clean(_geometry(placemark)))
        except Skip as reason:
            rows.skip(place, reason)
    for element in root.iter():
        # A link inside a KMZ leads to another of its documents, and those are all read.
        inner = rows.format == "KMZ" and re.fullmatch(r"[^:]*\.kml", _text(element, "*/href"), re.I)
        if element.tag in UNREAD and not inner:
            rows.skip(
                f"The {element.tag} {quoted(_text(element, 'name'))}", "is not read: only placemarks are"
            )
    return rows


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _record(placemark: Element, folder: Element | None) -> Record:
    record: Record = {
        "name": _text(placemark, "name"),
        "description": _text(placemark, "description"),
        "folder": "" if folder is None else _text(folder, "name"),
        "time": _text(placemark, "TimeStamp/when") or _text(placemark, "TimeSpan/begin"),
    }
    for field in (*placemark.iter("Data"), *placemark.iter("SimpleData")):
        record[field.get("name", "data")] = _text(field, "value" if field.tag == "Data" else ".")
    return {key: value for key, value in record.items() if value != ""}


def _shared_styles(root: Element) -> dict[str, Record]:
    styles = {f"#{style.get('id')}": _colours(style) for style in root.iter("Style")}
    for choice in root.iter("StyleMap"):
        for pair in choice.findall("Pair"):
            if _text(pair, "key") == "normal":
                styles[f"#{choice.get('id')}"] = styles.get(_text(pair, "styleUrl")) or _colours(
                    pair.find("Style")
                )
    return styles


def _colours(style: Element | None) -> Record:
    colours = {}
    for tag, column in COLOURS.items():
        written = "" if style is None else _text(style, f"{tag}/color")
        # KML's order is alpha, blue, green, red.
        if match := re.fullmatch("#?" + "([0-9a-f]{2})" * 4, written.lower()):
            colours[column] = "#" + "".join(reversed(match.groups()))
    return colours


def _geometry(placemark: Element) -> dict[str, Any] | None:
    holders = [placemark, *placemark.iter("MultiGeometry")]
    parts = [_shape(child) for holder in holders for child in holder if child.tag in SHAPES]
    return {"type": "GeometryCollection", "geometries": parts} if parts[1:] else next(iter(parts), None)


def _shape(element: Element) -> dict[str, Any]:
    # KML ignores altitudes unless a mode says what they are measured from.
    width = (
        2 if _text(element, "altitudeMode").startswith("clamp") or not _text(element, "altitudeMode") else 3
    )

    def line(holder: Element) -> list[list[str]]:
        tuples = SPACED_COMMA.sub(",", " ".join(_text(holder, "coordinates").split())).split()
        return [item.strip(",").split(",")[:width] for item in tuples]

    if element.tag == "Model":
        location = [_text(element, f"Location/{key}") or "0" for key in ("longitude", "latitude", "altitude")]
        return {"type": "Point", "coordinates": location[:width]}
    if element.tag == "Point":
        return {"type": "Point", "coordinates": next(iter(line(element)), None)}
    if element.tag == "Polygon":
        rings = (
            *element.findall("outerBoundaryIs/LinearRing"),
            *element.findall("innerBoundaryIs/LinearRing"),
        )
        return {"type": "Polygon", "coordinates": [line(ring) for ring in rings]}
    return {"type": "LineString", "coordinates": line(element)}


def _add_track(rows: Rows, place: str, record: Record, tracks: list[Element]) -> None:
    samples = (
        pair for track in tracks for pair in zip_longest(track.findall("when"), track.findall("coord"))
    )
    for count, (when, coordinates) in enumerate(samples, 1):
        here = f"{place}, point {count},"
        try:
            if when is None or coordinates is None:
                raise Skip("lacks its time or its position")
            rows.add(
                here, record | {"time": _text(when, ".")}, geometry.point(_text(coordinates, ".").split())
            )
        except Skip as reason:
            rows.skip(here, reason)
