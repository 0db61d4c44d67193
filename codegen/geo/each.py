"""Expands "$each": a packet for each row of an upload, placed by the row's own geometry."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from codegen.data.element_sets import find_element_sets
from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.errors import BAD_DATA, GeoError
from codegen.geo.shapes import Shape, Track, middle, name_in, shapes_of, track_samples, tracks_of
from codegen.geo.spec import Keys, interval, iso, plain
from codegen.geo.table import Record, Table
from codegen.geo.template import Row, Template
from codegen.packets import POSITIONED, Packet, closed, only, with_rings

EACH = Keys("$each", "each file", "where filter", "sort orderBy sortBy", "limit top", "track")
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
        self._table = table = Table(context.file(spec.get("each")))
        self._rows = table.select(spec.get("where"), spec.get("sort"), spec.get("limit"))
        self._track = spec.get("track")
        self.packet = {key: value for key, value in written.items() if not key.startswith("$")}
        if "position" not in written and (orbit := _orbit_columns(table)):
            self.packet["position"] = {"$orbit": orbit}
        self._size = len(json.dumps(self.packet, default=str))
        self._fill = Template(self.packet, table, self._rows, context).fill
        self._open = [name for name in (*LINES, "polygon") if _lacks_positions(written.get(name))]
        self._lines = [name for name in self._open if name != "polygon"]
        self._has_marker = not written.keys().isdisjoint(MARKERS)
        self._placed = "position" in self.packet or any(
            name in written and name not in self._open for name in (*LINES, "polygon", "rectangle")
        )
        self._shapes = dict(zip(self._rows, shapes_of(table.dataset.geometries[self._rows]), strict=True))
        self._kinds = {shape.kind for shapes in self._shapes.values() for shape in shapes}
        #: When its tracks begin and end.
        self.span: list[float] = []

    def makers(self) -> Iterator[tuple[int, Callable[[], list[Packet]]]]:
        """For each row or track, its number from 1 and a function that gives its packets or a GeoError."""
        if not self._rows or not (self._kinds or self._placed):
            problem = "has no coordinates" if self._rows else "has no rows"
            raise GeoError(f"{self._table.name} {problem}.", NO_GEOMETRY_HINT * bool(self._rows), BAD_DATA)
        self._context.note(
            f"From {self._table.name}: {len(self._rows):,} of {len(self._table.records):,} rows."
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
            yield track.rows[0] + 1, partial(self._moving, track)
        for row, shapes in groups or ((row, self._shapes[row]) for row in still):
            yield row + 1, partial(self._still, self._table.records[row], shapes)

    def _tracks(self) -> list[Track]:
        dataset = self._table.dataset
        if self._track is False or not (self._track or (dataset.id_column and dataset.time_column)):
            return []
        tracks = tracks_of(self._table, self._rows, self._track or True)
        return [track for track in tracks if len(track.rows) > 1 and (track.name or self._track)]

    def _repeats(self, row: int, names: set[str]) -> bool:
        is_point = bool(names) and [shape.kind for shape in self._shapes[row]] == ["point"]
        return is_point and name_in(self._table.records[row], self._table.dataset.id_column) in names

    def _joined(self) -> list[tuple[int, list[Shape]]]:
        """Points as a line for each id, in the order of their times, or as one line if no id repeats."""
        dataset, records = self._table.dataset, self._table.records
        column = self._table.column(self._track) if isinstance(self._track, str) else dataset.id_column
        groups = defaultdict(list)
        for row in sorted(self._rows, key=lambda row: name_in(records[row], dataset.time_column)):
            if self._shapes[row]:
                groups[name_in(records[row], column)].append(row)
        lines = [rows for rows in groups.values() if len(rows) > 1] or [[rows[0] for rows in groups.values()]]
        return [
            (rows[0], [Shape("line", [[value for row in rows for value in self._shapes[row][0].rings[0]]])])
            for rows in lines
        ]

    def _moving(self, track: Track) -> list[Packet]:
        records = [self._table.records[row] for row in track.rows]
        packet = self._fill(Row(records[0], tuple(zip(track.times, records, strict=True))))
        offsets, points = track_samples(track, self._table, self._context)
        samples = earth.packed([offsets, points], [3, 6, 6, 2])
        defaults: Packet = {
            "name": track.name or self._table.name,
            "availability": interval(track.times[0], track.times[-1]),
        }
        if "model" in packet:
            defaults["orientation"] = {"velocityReference": "#position"}
        packet = {key: value for key, value in (defaults | packet).items() if key not in self._open}
        return [packet | {"position": {"epoch": iso(track.times[0]), "cartographicDegrees": samples}}]

    def _still(self, record: Record, shapes: list[Shape]) -> list[Packet]:
        filled = self._fill(Row(record))
        if self._placed and not self._open:
            wants_position = "position" not in filled and shapes and not POSITIONED.isdisjoint(filled)
            return [
                filled | {"position": {"cartographicDegrees": middle(shapes)}} if wants_position else filled
            ]
        if not shapes:
            raise GeoError("It has no geometry.", NO_GEOMETRY_HINT, BAD_DATA)
        filled.pop("path", None)
        packets = [packet for shape in shapes for packet in self._drawn(filled, shape)]
        if shapes[0].kind != "point":
            marks = POSITIONED.difference(MARKERS if packets else ()).intersection(filled)
            if marks:
                centre = {"position": {"cartographicDegrees": middle(shapes)}} | only(filled, *sorted(marks))
                packets[:1] = [(packets[0] if packets else {}) | centre | only(filled, "position")]
        if not packets:
            hint = f"Add {'a point' if shapes[0].kind == 'point' else 'a polyline'} to the packet."
            raise GeoError(f"Nothing in the packet can show a {shapes[0].kind}.", hint, BAD_DATA)
        self._context.spend(packets=len(packets) - 1, characters=(len(packets) - 1) * self._size)
        return packets

    def _drawn(self, filled: Packet, shape: Shape) -> list[Packet]:
        """The packets for one shape, with those of the graphics that fit it."""
        kind, rings = shape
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
            packets += [with_rings(filled, lines, [closed(ring)]) for ring in rings]
        return packets


def _lacks_positions(graphic: Any) -> bool:
    return isinstance(graphic, dict) and graphic.keys().isdisjoint({"positions", "$column", "$scale"})


def _orbit_columns(table: Table) -> dict[str, Any] | None:
    """The `$orbit` for a file of satellites, as a template."""
    columns = {plain(column): column for column in table.columns}
    if {"line1", "line2"} <= columns.keys():
        # An address has such lines too.
        firsts = (name_in(record, columns["line1"]) for record in table.records[:20])
        if any(map(find_element_sets, firsts)):
            return {
                "tle": {key: f"{{{columns[key]}}}" for key in ("name", "line1", "line2") if key in columns}
            }
    return {"omm": "$row"} if "MEAN_MOTION" in table.columns else None
