"""GPX: waypoints, routes, and tracks, which move if their points have times."""

from collections import Counter
from xml.etree.ElementTree import Element

from codegen.data.columns import Record
from codegen.data.errors import Skip
from codegen.data.readers import geometry
from codegen.data.readers.rows import Rows


def read_gpx(root: Element, rows: Rows) -> Rows:
    for number, waypoint in enumerate(root.findall("wpt"), 1):
        _add_point(rows, f"Waypoint {number}", waypoint, {})
    for number, route in enumerate(root.findall("rte"), 1):
        _add_lines(rows, f"Route {number}", route, [route.findall("rtept")])
    seen: Counter[str] = Counter()
    for number, track in enumerate(root.findall("trk"), 1):
        place = f"Track {number}"
        segments = [segment.findall("trkpt") for segment in track.findall("trkseg")]
        points = [point for segment in segments for point in segment]
        if len({point.findtext("time") for point in points} - {None}) < 2:
            _add_lines(rows, place, track, segments)
            continue
        name = (track.findtext("name") or "").strip() or place
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        for count, point in enumerate(points, 1):
            _add_point(rows, f"{place}, point {count},", point, {"name": name, "track": name})
    return rows


def _fields(element: Element) -> Record:
    """Its own simple children, and those of its extensions, such as heart rate."""
    extensions = [leaf for extension in element.findall("extensions") for leaf in extension.iter()]
    leaves = [leaf for leaf in (*element, *extensions) if not len(leaf) and leaf.text and leaf.text.strip()]
    return {leaf.tag: (leaf.text or "").strip() for leaf in leaves}


def _coordinates(point: Element) -> list[str | None]:
    return [point.get("lon"), point.get("lat"), (point.findtext("ele") or "").strip() or None]


def _add_point(rows: Rows, place: str, point: Element, shared: Record) -> None:
    try:
        rows.add(place, _fields(point) | shared, geometry.point(_coordinates(point)))
    except Skip as reason:
        rows.skip(place, reason)


def _add_lines(rows: Rows, place: str, element: Element, lines: list[list[Element]]) -> None:
    coordinates = [[_coordinates(point) for point in line] for line in lines]
    shape = {"type": "MultiLineString", "coordinates": coordinates}
    try:
        single = {"type": "LineString", "coordinates": coordinates[0]} if len(lines) == 1 else shape
        rows.add(place, _fields(element), geometry.clean(single))
    except Skip as reason:
        rows.skip(place, reason)
