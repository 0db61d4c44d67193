"""Answers a script's calls to `geo`, in the shapes that geo.d.ts declares."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codegen.constants import DAY
from codegen.geo import earth, gazetteer, orbits
from codegen.geo.context import Context
from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.orbits import STRAIGHT_SWEEP, Orbit
from codegen.geo.place import Place
from codegen.geo.routes import Route
from codegen.geo.satellites import Satellite
from codegen.geo.scales import Scale, css
from codegen.geo.shapes import middle, shapes_of, track_samples, tracks_of
from codegen.geo.slots import nests_deeper
from codegen.geo.spec import Keys, interval, is_list_of_places, iso
from codegen.geo.table import Record, Table

DATA = Keys("geo.data", "where filter", "sort orderBy sortBy", "limit top", "color colour", "size", "track")
SIZES = (6, 24)
#: Every number crosses into the sandbox, so a constellation is shown for a shorter time unless asked.
CONSTELLATION_SECONDS = 3 * 3600


def answer(context: Context, function: str, args: list[Any]) -> Any:
    if function not in FUNCTIONS:
        raise GeoError(f"geo has no function {quote(function)}.", f"It has {', '.join(FUNCTIONS)}.")
    if not isinstance(args, list) or not 1 <= len(args) <= 2 or nests_deeper(args):
        raise GeoError(f"geo.{function} takes a name or an object, and at most one object of options.")
    options = args[1] if args[1:] and args[1] is not None else {}
    if not isinstance(options, dict):
        raise GeoError(
            f"The second argument of geo.{function} is an object of options, not {quote(options)}."
        )
    return FUNCTIONS[function](context, args[0], options)


def notes_in(answer: Any) -> list[str]:
    """How names were read, and the like."""
    items = answer if isinstance(answer, list) else [answer]
    notes = [item["note"] for item in items if isinstance(item, dict) and item.get("note")]
    return [note if note.startswith("Computed") else f"Computed from the gazetteer: {note}" for note in notes]


def _place(context: Context, where: Any, options: dict[str, Any]) -> Any:
    if is_list_of_places(where):
        context.spend(numbers=300 * len(where))
        return [_located(context.point({"place": each} | options if options else each)) for each in where]
    return _located(context.point({"place": where} | options if options else where))


def _located(place: Place) -> dict[str, Any]:
    [position] = _xyz(place.degrees)
    return place.to_json() | {"position": position, "rectangle": place.surroundings()}


def _boundary(context: Context, name: Any, _: dict[str, Any]) -> Any:
    area = context.locate(name, outlined=True)
    parts = [
        [np.pad(np.reshape(ring, (-1, 2)), ((0, 0), (0, 1))) for ring in part.rings]
        for part in gazetteer.outline(area.outline)
    ]
    return _located(area) | {"polygons": [_hierarchy(rings) for rings in parts]}


def _orbit(context: Context, given: Any, options: dict[str, Any]) -> Any:
    orbit = Orbit(
        (given if isinstance(given, dict) else {"tle": given}) | options if options else given, context
    )
    start = orbit.start()
    stop = orbit.stop(start, CONSTELLATION_SECONDS if orbit.count > 1 else DAY)
    site = context.point(orbit.spec["access"]) if "access" in orbit.spec else None

    def sampled(satellite: Satellite) -> dict[str, Any]:
        times = orbits.sample_times(satellite, start, stop, STRAIGHT_SWEEP, context)
        track: ArrayLike = (
            orbits.ground_track(satellite, start, stop, context) if orbit.spec.get("groundTrack") else []
        )
        passes = orbits.passes(satellite, site, orbit.spec, start, stop, context) if site else []
        name = (
            satellite.name
            if satellite.observed
            else f"{orbit.spec.get('name', 'Satellite')} {satellite.name}"
        )
        return _timed(name.strip(), times, orbits.packed_samples(times, satellite.fixed(times))) | {
            "period": round(satellite.period, 1),
            "groundTrack": _xyz(track),
            "access": [interval(*span) for span in passes],
            "satellites": [],
        }

    members = [sampled(satellite) for satellite in orbit.satellites(start, stop)]
    return members[0] | {"satellites": members, "note": _note(context)}


def _route(context: Context, given: Any, options: dict[str, Any]) -> Any:
    route = Route((given if isinstance(given, dict) else {"via": given}) | options, context)
    times, points = route.timed(None, None)
    return _track(str(route.spec.get("name", "Route")), times, points) | {
        "positions": _xyz(route.points),
        "distance": round(route.distance),
        "note": _note(context),
    }


def _data(context: Context, name: Any, options: dict[str, Any]) -> Any:
    table, rows, styled = _selected(context, name, options)
    shapes = shapes_of(table.dataset.geometries[rows])
    context.spend(numbers=sum(len(ring) for each in shapes for shape in each for ring in shape.rings))
    centres = [middle(each) if each else [0, 0, 0] for each in shapes]
    answers = []
    for row, parts, centre, position in zip(rows, shapes, centres, _xyz(centres), strict=True):
        record = styled(table.records[row])
        if parts:
            record |= {"longitude": centre[0], "latitude": centre[1], "position": position}
        if any(shape.kind != "point" for shape in parts):
            record["lines"] = [_xyz(rings[0]) for kind, rings in parts if kind == "line"]
            record["polygons"] = [_hierarchy(rings) for kind, rings in parts if kind == "polygon"]
        answers.append(record)
    if any("lines" in record for record in answers):
        return [{"lines": [], "polygons": []} | record for record in answers]
    return answers


def _tracks(context: Context, name: Any, options: dict[str, Any]) -> Any:
    table, rows, styled = _selected(context, name, options)
    answers = []
    for track in tracks_of(table, rows, options.get("track") or True):
        offsets, points = track_samples(track, table, context)
        timed = _track(track.name or table.name, offsets + track.times[0], points)
        answers.append(styled(table.records[track.rows[0]]) | timed)
    if not answers:
        raise GeoError(f"No row of {table.name} has both a position and a time.", rule=BAD_DATA)
    return answers


def _selected(
    context: Context, name: Any, options: dict[str, Any]
) -> tuple[Table, list[int], Callable[[Record], Record]]:
    """A file, its chosen rows, and a function that copies a record with its colour and size."""
    spec, table = DATA.read(options), Table(context.file(name))
    rows = table.select(spec.get("where"), spec.get("sort"), spec.get("limit"))
    color = Scale(spec["color"], table, rows, context) if "color" in spec else None
    size = Scale(spec["size"], table, rows, context, SIZES) if "size" in spec else None

    def styled(record: Record) -> Record:
        return (
            record
            | ({"color": css(color(record))} if color else {})
            | ({"size": size(record)[0]} if size else {})
        )

    return table, rows, styled


def _xyz(geodetic: ArrayLike) -> list[dict[str, float]]:
    points = earth.cartesian(np.reshape(geodetic, (-1, 3))).round(2).tolist()
    return [{"x": x, "y": y, "z": z} for x, y, z in points]


def _hierarchy(rings: list[Any]) -> dict[str, Any]:
    return {"positions": _xyz(rings[0]), "holes": [_hierarchy([ring]) for ring in rings[1:]]}


def _track(name: str, times: earth.Array, geodetic: earth.Array) -> dict[str, Any]:
    return _timed(name, times, earth.packed([times - times[0], earth.cartesian(geodetic)], [3, 2, 2, 2]))


def _timed(name: str, times: earth.Array, cartesian: list[float]) -> dict[str, Any]:
    start, stop, duration = iso(times[0]), iso(times[-1]), round(float(times[-1] - times[0]), 3)
    return {
        "name": name,
        "epoch": start,
        "cartesian": cartesian,
        "start": start,
        "stop": stop,
        "duration": duration,
    }


def _note(context: Context) -> str:
    return " ".join([*context.notes(), *(caution.message for caution in context.cautions[:3])])


FUNCTIONS: dict[str, Callable[[Context, Any, dict[str, Any]], Any]] = {
    "place": _place,
    "boundary": _boundary,
    "orbit": _orbit,
    "route": _route,
    "data": _data,
    "tracks": _tracks,
}
