"""The adapter for scripts: answers a call to `geo` with any value's result, as JSON that Cesium can use."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import ArrayLike

from codegen.geo import Answer, earth
from codegen.geo.adapters.samples import cartesian_samples
from codegen.geo.context import Context
from codegen.geo.errors import GeoError, quote
from codegen.geo.registry import FUNCTIONS
from codegen.geo.results import Feature, Interval, Journey, Trajectory
from codegen.geo.spec import interval, iso, nests_deeper
from codegen.geo.value import Call, Wanted

if TYPE_CHECKING:
    from codegen.geo import Geo

MAX_CAUTIONS = 3


def answer(geo: "Geo", function: str, args: list[Any]) -> Answer:
    if function not in FUNCTIONS:
        raise GeoError(f"geo has no function {quote(function)}.", f"It has {', '.join(FUNCTIONS)}.")
    if not isinstance(args, list) or not 1 <= len(args) <= 2 or nests_deeper(args):
        raise GeoError(f"geo.{function} takes a name or an object, and at most one object of options.")
    options = args[1] if args[1:] and args[1] is not None else {}
    if not isinstance(options, dict):
        raise GeoError(
            f"The second argument of geo.{function} is an object of options, not {quote(options)}."
        )
    context = Context(geo)
    result = FUNCTIONS[function].evaluate(Call(context, args[0], options, Wanted.EVERYTHING))
    notes = [*context.notes(), *(caution.message for caution in context.cautions[:MAX_CAUTIONS])]
    objects = _objects(result.features)
    value = objects if result.is_list else {"note": " ".join(notes)} | objects[0]
    return Answer(_json(value), notes, context.used)


def _json(value: Any) -> str:
    """Compact, which is the form in which stored answers share their columns."""
    try:
        return orjson.dumps(value, default=_detail, option=orjson.OPT_PASSTHROUGH_DATACLASS).decode()
    except orjson.JSONEncodeError:
        # A cell may hold an integer of more than 64 bits, and a script's argument half a character.
        return json.dumps(value, default=_detail)


def _objects(features: list[Feature]) -> list[dict[str, Any]]:
    # A dataset may have many rows, so all the positions are converted at once.
    positions = iter(_xyz([feature.position for feature in features if feature.position]))
    objects = []
    for feature in features:
        made = dict(feature.details)
        if feature.name is not None:
            made["name"] = feature.name
        if feature.position:
            made["longitude"], made["latitude"], _ = feature.position
            made["position"] = next(positions)
        if feature.box:
            made["rectangle"] = feature.box
        if lines := [shape.rings[0] for shape in feature.shapes if shape.kind == "line"]:
            made["lines"] = lines
        if polygons := [_hierarchy(shape.rings) for shape in feature.shapes if shape.kind == "polygon"]:
            made["polygons"] = polygons
        if feature.intervals is not None:
            made["intervals"] = feature.intervals
        objects.append(made | _timed(feature.track) if feature.track else made)
    return objects


def _detail(value: Any) -> Any:
    """The JSON for the types of a result that JSON does not have."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Interval):
        return interval(value.start, value.stop)
    return _objects([value])[0] if isinstance(value, Feature) else _xyz(value)


def _xyz(geodetic: ArrayLike) -> list[dict[str, float]]:
    points = earth.cartesian(np.reshape(geodetic, (-1, 3))).round(2).tolist()
    return [{"x": x, "y": y, "z": z} for x, y, z in points]


def _hierarchy(rings: list[earth.Array]) -> dict[str, Any]:
    return {"positions": rings[0], "holes": [_hierarchy([ring]) for ring in rings[1:]]}


def _timed(track: Journey | Trajectory) -> dict[str, Any]:
    start, stop = float(track.times[0]), float(track.times[-1])
    return {
        "epoch": iso(start),
        "cartesian": cartesian_samples(track),
        "start": iso(start),
        "stop": iso(stop),
        "duration": round(stop - start, 3),
    }
