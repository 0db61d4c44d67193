"""TopoJSON's shared arcs, as GeoJSON coordinates."""

from itertools import accumulate
from typing import Any

from codegen.data.errors import DataError, Skip

# Arcs are shared, so a small file could otherwise unfold into any number of positions.
MAX_POSITIONS = 3_000_000
#: How many lists lie around each list of arc numbers.
DEPTHS = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}
MALFORMED = (AttributeError, IndexError, KeyError, TypeError)


class Topology:
    def __init__(self, data: dict[str, Any]) -> None:
        self._positions = 0
        try:
            self._objects = list(data["objects"].values())
            self._transform = data.get("transform")
            self._arcs = [self._arc(arc) for arc in data["arcs"]]
        except MALFORMED:
            raise DataError("The TopoJSON's objects, arcs or transform are malformed.") from None

    def features(self) -> list[Any]:
        """A collection at the top level is a layer of features."""
        members = (item.get("geometries") if isinstance(item, dict) else None for item in self._objects)
        return [
            feature
            for item, layer in zip(self._objects, members, strict=True)
            for feature in (layer if isinstance(layer, list) else [item])
        ]

    def geometry(self, item: Any) -> dict[str, Any] | None:
        try:
            kind = item.get("type")
            if kind == "GeometryCollection":
                return {"type": kind, "geometries": [self.geometry(part) for part in item["geometries"]]}
            if kind == "Point":
                return {"type": kind, "coordinates": self._place(item["coordinates"])}
            if kind == "MultiPoint":
                return {"type": kind, "coordinates": [self._place(point) for point in item["coordinates"]]}
            return kind and {"type": kind, "coordinates": self._join(item["arcs"], DEPTHS[kind])}
        except MALFORMED:
            raise Skip("has a malformed geometry, or refers to an arc that is not there") from None

    def _place(self, point: list[float]) -> list[float]:
        if not self._transform:
            return point
        scale, translate = self._transform["scale"], self._transform["translate"]
        return [point[axis] * (scale[axis] + 0.0) + translate[axis] for axis in (0, 1)] + point[2:]

    def _arc(self, arc: list[list[float]]) -> list[list[float]]:
        if not self._transform:
            return arc
        # A quantised arc gives each point as a step from the one before.
        points = accumulate(arc, lambda last, step: [last[0] + step[0], last[1] + step[1], *step[2:]])
        return [self._place(point) for point in points]

    def _join(self, arcs: list[Any], depth: int) -> list[Any]:
        if depth:
            return [self._join(part, depth - 1) for part in arcs]
        line: list[Any] = []
        for number in arcs:
            arc = self._arcs[number] if number >= 0 else self._arcs[~number][::-1]
            self._positions += len(arc)
            if self._positions > MAX_POSITIONS:
                raise DataError(
                    f"The TopoJSON unpacks to more than {MAX_POSITIONS:,} positions, which is the limit."
                )
            line += arc[1:] if line else arc
        return line
