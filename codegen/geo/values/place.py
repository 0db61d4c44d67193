"""`$place` and `geo.place`: the coordinates of a named place, or a line through several."""

import numpy as np

from codegen.geo.context import MAX_HEIGHT, POINT, is_answer
from codegen.geo.errors import GeoError
from codegen.geo.places.place import Place
from codegen.geo.results import Feature, Result, Shape
from codegen.geo.spec import METRES, Keys, is_list_of_places
from codegen.geo.value import Call, Value, Wanted

LINE = Keys("A list of places", "height altitude alt")
TYPESCRIPT = """
interface geo {
  place(name: GeoWhere): Promise<GeoPlace>;
  place(names: GeoWhere[]): Promise<GeoPlace[]>;
}
"""


def compute(call: Call) -> Result:
    if call.wanted in (Wanted.AREAS, Wanted.LINES):
        return Result([Feature(shapes=[_line(call)])])
    if not is_list_of_places(call.given):
        where = {"place": call.given} | call.options if is_answer(call.given) else call.merged("place")
        return Result([feature_of(call.context.point(where))])
    if call.wanted is not Wanted.EVERYTHING:
        field = "coordinates" if call.wanted is Wanted.BOX else "position"
        raise GeoError(f"{field} takes one place, not a list.", "Write a packet for each, or use $route.")
    call.context.spend(numbers=300 * len(call.given))
    places = [
        call.context.point({"place": each} | call.options if call.options else each) for each in call.given
    ]
    return Result(list(map(feature_of, places)), is_list=True)


def feature_of(place: Place) -> Feature:
    return Feature(position=place.degrees, box=place.surroundings(), details=place.to_json())


def _line(call: Call) -> Shape:
    if not is_list_of_places(call.given) or len(call.given) < 2:
        raise GeoError("positions needs a list of two or more places.", "For an outline, use $boundary.")
    height = LINE.read(call.options).amount("height", 0, 0, MAX_HEIGHT, METRES)
    call.context.spend(numbers=3 * len(call.given))
    places = map(call.context.point, call.given)
    return Shape(
        "line", [np.array([(each.longitude, each.latitude, each.height or height) for each in places])]
    )


VALUE = Value(
    "place",
    compute,
    POINT,
    fields=("position", "positions", "coordinates"),
    typescript=TYPESCRIPT,
    aliases=("places",),
    takes_name=True,
    takes_list=True,
    stage=0,
)
