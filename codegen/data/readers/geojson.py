"""JSON files: GeoJSON, TopoJSON, CZML, or a plain list of records."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import orjson

from codegen.data.columns import Record, columns_of
from codegen.data.errors import MAX_COLUMNS, MAX_DEPTH, DataError, Skip, check_rows, quoted
from codegen.data.readers import geometry
from codegen.data.readers.rows import Rows
from codegen.data.readers.table.records import read_table
from codegen.data.readers.topojson import Topology
from codegen.nesting import MAX_OBJECTS, deeper_than

DEGREES = re.compile(r"CRS:?84|\b(4326|4979|4269|4258|4283|7844|4167|4617|4674|4490|6668)\b", re.I)
REPROJECT = "Export it again in WGS 84 (EPSG:4326)."


def read_json(text: str, choices: Mapping[str, str]) -> Rows:
    data = _parse(text)
    if isinstance(data, dict) and isinstance(data.get("czml"), list):
        data = data["czml"]
    items = data if isinstance(data, list) else [data]
    if not all(isinstance(item, dict) for item in items[:1]):
        raise DataError("The JSON is not GeoJSON, TopoJSON, CZML or a list of records.")
    first = items[0] if items else {}
    if any(isinstance(item, dict) and item.get("id") == "document" for item in items):
        return _read_czml(items)
    if "arcs" in first and "objects" in first:
        topology = Topology(first)
        return _read_features("TopoJSON", topology.features(), topology.geometry)
    if isinstance(first.get("features"), list):
        _check_crs(first.get("crs"))
        return _read_features("GeoJSON", first["features"])
    if _is_geojson(first):
        return _read_features("GeoJSON", items)
    if isinstance(data, list):
        return _read_records(items, choices)
    raise DataError(f"The JSON is not GeoJSON, TopoJSON or CZML: its keys are {quoted(list(first))}.")


def _is_geojson(item: dict[str, Any]) -> bool:
    """Whether it is a feature or a geometry, and not a record with a column called "geometry" or "type"."""
    if "geometry" in item:
        return isinstance(item["geometry"], dict | None)
    return str(item.get("type")).lower() in geometry.KINDS and _is_geometry(item)


def _is_geometry(item: dict[str, Any]) -> bool:
    return "coordinates" in item or "geometries" in item


def _parse(text: str) -> Any:
    if text.count("{") > MAX_OBJECTS:
        raise DataError(f"The file has more than {MAX_OBJECTS:,} JSON objects, which is the limit.")
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        near = quoted(text[max(error.pos - 15, 0) : error.pos + 15])
        raise DataError(
            f"The file is not valid JSON: {error.msg}, at line {error.lineno}, near {near}."
        ) from None
    if deeper_than(text, MAX_DEPTH):
        raise DataError(f"The file is nested more than {MAX_DEPTH} levels deep, which is the limit.")
    return data


def _check_crs(crs: Any) -> None:
    properties = crs.get("properties") if isinstance(crs, dict) else None
    name = properties and isinstance(properties, dict) and (properties.get("name") or properties.get("code"))
    if name and not DEGREES.search(str(name)):
        raise DataError(f"The coordinates are in {quoted(name)}, not longitude and latitude. {REPROJECT}")


def _read_features(format: str, features: Iterable[Any], decode: Any = None) -> Rows:
    rows = Rows(format)
    projected = 0
    for number, feature in enumerate(features, 1):
        place = f"Feature {number}"
        try:
            if not isinstance(feature, dict):
                raise Skip("is not an object")
            shape = (
                decode(feature) if decode else feature if _is_geometry(feature) else feature.get("geometry")
            )
            rows.add(place, _record(feature), geometry.clean(shape))
        except Skip as reason:
            projected += isinstance(reason, geometry.OutOfRange)
            rows.skip(place, reason)
    if projected > len(rows.records):
        raise DataError(
            f"{rows.skipped[0]} The coordinates may be projected, or have latitude first. {REPROJECT}"
        )
    return rows


def _record(feature: dict[str, Any]) -> Record:
    properties = feature.get("properties")
    record = {"id": feature["id"]} if "id" in feature else {}
    record |= properties if isinstance(properties, dict) else {}
    return {_plain(key): _plain(value) for key, value in record.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict | list):
        return orjson.dumps(value).decode()
    return value.replace("\0", "") if isinstance(value, str) else value


def _read_records(items: list[Any], choices: Mapping[str, str]) -> Rows:
    check_rows(len(items))
    records = [item if isinstance(item, dict) else {} for item in items]
    columns = columns_of(records)[: MAX_COLUMNS + 1]
    cells = (
        ["" if record.get(key) is None else str(_plain(record[key])) for key in columns] for record in records
    )
    return read_table("JSON", enumerate(chain([list(map(_plain, columns))], cells)), choices, decimal=".")


def _read_czml(packets: list[Any]) -> Rows:
    """Lists a document's entities, so that the model can talk about them. The verifier checks it later."""
    rows = Rows("CZML", packets=packets)
    for number, packet in enumerate(packets):
        if isinstance(packet, dict) and packet.get("id") != "document":
            record = {key: _plain(packet[key]) for key in ("id", "name", "parent") if key in packet}
            rows.add(f"Packet {number}", record, _fixed_point(packet.get("position")))
    return rows


def _fixed_point(position: Any) -> dict[str, Any] | None:
    degrees = position.get("cartographicDegrees") if isinstance(position, dict) else None
    try:
        return geometry.point(degrees) if isinstance(degrees, list) and len(degrees) == 3 else None
    except Skip:
        return None
