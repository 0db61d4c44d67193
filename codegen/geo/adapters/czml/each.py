"""Expands "$each": a packet for each row of an upload, placed by the row's own geometry."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from codegen.data.element_sets import find_element_sets
from codegen.geo.adapters.czml.template import Row, Template
from codegen.geo.adapters.samples import flat, geodetic_position
from codegen.geo.context import Context
from codegen.geo.errors import BAD_DATA, GeoError
from codegen.geo.results import Shape
from codegen.geo.rows.fixes import Fixes, fixes_of, journey_of
from codegen.geo.rows.selection import CHOOSING, ChosenRows
from codegen.geo.shapes import closed, label_point, shapes_of
from codegen.geo.spec import Keys, interval
from codegen.packets import POSITIONED, Packet, only, with_rings
from codegen.spelling import plain

EACH = Keys("$each", "each file", *CHOOSING, "track")
LINES = ("polyline", "wall", "corridor", "polylineVolume")
MARKERS = ("point", "billboard", "model")
NO_GEOMETRY_HINT = 'Place rows by their columns, as in "position": {"$place": "{city}"}.'


class Each:
    """One template. Graphics that it leaves without positions go to the rows whose geometry they fit."""

    def __init__(self, written: Packet, context: Context) -> None:
        given = written["$each"] if isinstance(written["$each"], dict) else {"file": written["$each"]}
        options = {key: value for key, value in written.items() if key.startswith("$") and key != "$each"}
        spec = EACH.read(options | given)
        self._context = context
        self._chosen = chosen = ChosenRows(context.file(spec.get("each")), spec)
        self._rows = chosen.rows
        self._track = spec.get("track")
        self.packet = {key: value for key, value in written.items() if not key.startswith("$")}
        if "position" not in written and (orbit := _orbit_columns(chosen)):
            self.packet["position"] = {"$orbit": orbit}
        self._size = len(json.dumps(self.packet, default=str))
        self._fill = Template(self.packet, chosen, context).fill
        #: The graphics that have no positions of their own, and so take those of the row.
        self._open = [name for name in (*LINES, "polygon") if _lacks_positions(written.get(name))]
        self._lines = [name for name in self._open if name != "polygon"]
        self._has_marker = not written.keys().isdisjoint(MARKERS)
        #: Whether the template says itself where a row goes.
        self._placed = "position" in self.packet or any(
            name in written and name not in self._open for name in (*LINES, "polygon", "rectangle")
        )
        self._shapes = dict(zip(self._rows, shapes_of(chosen.dataset.geometries[self._rows]), strict=True))
        self._kinds = {shape.kind for shapes in self._shapes.values() for shape in shapes}
        #: When its tracks begin and end.
        self.span: list[float] = []

    def makers(self) -> Iterator[tuple[int, list[Shape], Callable[[], list[Packet]]]]:
        """For each row or track, its number from 1, its shapes, and a function that makes its packets."""
        if not self._rows or not (self._kinds or self._placed):
            problem = "has no coordinates" if self._rows else "has no rows"
            raise GeoError(f"{self._chosen.name} {problem}.", NO_GEOMETRY_HINT * bool(self._rows), BAD_DATA)
        self._context.note(
            f"From {self._chosen.name}: {len(self._rows):,} of {len(self._chosen.dataset):,} rows."
        )
        lines_only = self._kinds == {"point"} and self._lines and not self._has_marker
        tracks = [] if self._placed or lines_only else self._tracks()
        moving = {row for track in tracks for row in track.rows}
        # A second row for the same id and time adds nothing to a track.
        names = {track.name for track in tracks}
        still = [row for row in self._rows if row not in moving and not self._repeats(row, names)]
        groups = self._joined() if lines_only and not self._placed else []
        count = len(groups) or len(tracks) + len(still)
        self._context.spend(packets=count, characters=count * self._size)
        for track in tracks:
            self.span += [track.times[0], track.times[-1]]
            yield track.rows[0] + 1, [], partial(self._moving, track)
        for row, shapes in groups or ((row, self._shapes[row]) for row in still):
            yield row + 1, shapes, partial(self._still, row, shapes)

    def _tracks(self) -> list[Fixes]:
        dataset = self._chosen.dataset
        if self._track is False or not (self._track or (dataset.id_column and dataset.time_column)):
            return []
        tracks = fixes_of(self._chosen, self._track or True)
        return [track for track in tracks if len(track.rows) > 1 and (track.name or self._track)]

    def _repeats(self, row: int, names: set[str]) -> bool:
        is_point = bool(names) and [shape.kind for shape in self._shapes[row]] == ["point"]
        return is_point and self._chosen.text(row, self._chosen.dataset.id_column) in names

    def _joined(self) -> list[tuple[int, list[Shape]]]:
        """Points as a line for each id, in the order of their times, or as one line if no id repeats."""
        dataset = self._chosen.dataset
        column = self._chosen.column(self._track) if isinstance(self._track, str) else dataset.id_column
        groups = defaultdict(list)
        for row in sorted(self._rows, key=lambda row: self._chosen.text(row, dataset.time_column)):
            if self._shapes[row]:
                groups[self._chosen.text(row, column)].append(row)
        lines = [rows for rows in groups.values() if len(rows) > 1] or [[rows[0] for rows in groups.values()]]
        return [
            (rows[0], [Shape("line", [np.concatenate([self._shapes[row][0].rings[0] for row in rows])])])
            for rows in lines
        ]

    def _moving(self, track: Fixes) -> list[Packet]:
        packet = self._fill(Row(track.rows[0], tuple(zip(track.times, track.rows, strict=True))))
        position = geodetic_position(journey_of(track, self._chosen, self._context), 6)
        defaults: Packet = {
            "name": track.name or self._chosen.name,
            "availability": interval(track.times[0], track.times[-1]),
        }
        if "model" in packet:
            defaults["orientation"] = {"velocityReference": "#position"}
        packet = {key: value for key, value in (defaults | packet).items() if key not in self._open}
        return [packet | {"position": position}]

    def _still(self, row: int, shapes: list[Shape]) -> list[Packet]:
        filled = self._fill(Row(row))
        if self._placed and not self._open:
            wants_position = "position" not in filled and shapes and not POSITIONED.isdisjoint(filled)
            return [
                filled | {"position": {"cartographicDegrees": label_point(shapes)}}
                if wants_position
                else filled
            ]
        if not shapes:
            raise GeoError("It has no geometry.", NO_GEOMETRY_HINT, BAD_DATA)
        filled.pop("path", None)
        packets = [packet for shape in shapes for packet in self._drawn(filled, shape)]
        if shapes[0].kind != "point":
            marks = POSITIONED.difference(MARKERS if packets else ()).intersection(filled)
            if marks:
                centre = {"position": {"cartographicDegrees": label_point(shapes)}} | only(
                    filled, *sorted(marks)
                )
                packets[:1] = [(packets[0] if packets else {}) | centre | only(filled, "position")]
        if not packets:
            hint = f"Add {'a point' if shapes[0].kind == 'point' else 'a polyline'} to the packet."
            raise GeoError(f"Nothing in the packet can show a {shapes[0].kind}.", hint, BAD_DATA)
        self._context.spend(packets=len(packets) - 1, characters=(len(packets) - 1) * self._size)
        return packets

    def _drawn(self, filled: Packet, shape: Shape) -> list[Packet]:
        """The packets for one shape, with those of the graphics that fit it."""
        kind, rings = shape.kind, list(map(flat, shape.rings))
        self._context.spend(numbers=sum(map(len, rings)))
        if kind == "point":
            if POSITIONED.isdisjoint(filled) and self._open:
                return []
            kept = (
                {key: value for key, value in filled.items() if key not in self._open}
                if self._open
                else filled
            )
            return [{"position": {"cartographicDegrees": rings[0]}} | kept]
        lines = self._lines
        if kind == "line":
            return [with_rings(filled, lines, rings)] if lines and len(rings[0]) > 3 else []
        packets = [with_rings(filled, ["polygon"], rings)] if "polygon" in self._open else []
        # Lines outline the polygons, unless the template is for a file with several kinds of shape.
        is_mixed = "line" in self._kinds or self._has_marker
        if lines and not (packets and is_mixed):
            packets += [with_rings(filled, lines, [flat(closed(ring))]) for ring in shape.rings]
        return packets


def _lacks_positions(graphic: Any) -> bool:
    return isinstance(graphic, dict) and graphic.keys().isdisjoint({"positions", "$column", "$scale"})


def _orbit_columns(chosen: ChosenRows) -> dict[str, Any] | None:
    """The `$orbit` for a file of satellites, as a template."""
    columns = {plain(column): column for column in chosen.columns}
    if {"line1", "line2"} <= columns.keys():
        # A postal address also has columns with these names, so their cells must be checked.
        firsts = (chosen.text(row, columns["line1"]) for row in range(min(len(chosen.dataset), 20)))
        if any(map(find_element_sets, firsts)):
            return {
                "tle": {key: f"{{{columns[key]}}}" for key in ("name", "line1", "line2") if key in columns}
            }
    return {"omm": "$row"} if "MEAN_MOTION" in chosen.columns else None
