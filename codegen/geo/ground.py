"""The forms that stay near the ground: $place, $boundary and $route."""

from itertools import chain

from codegen.geo import earth, gazetteer
from codegen.geo.context import MAX_HEIGHT, Context
from codegen.geo.errors import OFF_CLOCK, GeoError
from codegen.geo.routes import Route
from codegen.geo.slots import Draft, Slot
from codegen.geo.spec import METRES, Keys, is_list_of_places, iso
from codegen.geo.timeline import Timeline
from codegen.packets import POSITIONED, Packet, at, closed, replaced, with_property, with_rings

HEIGHT = Keys("A list of places", "height altitude alt")
BOUNDARY = Keys("$boundary", "name country place state", "height altitude alt")


def place(draft: Draft, slot: Slot, context: Context) -> list[Packet]:
    if slot.is_item:
        # A list of {"$place": ...} in the stead of a "$place" with a list.
        items, slot = at(draft.packet, slot.path[:-1]), slot._replace(path=slot.path[:-1])
        draft = Draft(replaced(draft.packet, slot.path, {slot.key: items}), draft.source)
    value, options = draft.value(slot), draft.options(slot, "place")
    if slot.field == "positions":
        if not is_list_of_places(value) or len(value) < 2:
            raise GeoError("positions needs a list of two or more places.", "For an outline, use $boundary.")
        height = HEIGHT.read(draft.beside(slot)).amount("height", 0, 0, MAX_HEIGHT, METRES)
        context.spend(numbers=3 * len(value))
        points = [
            (each.longitude, each.latitude, each.height or height) for each in map(context.point, value)
        ]
        return [draft.filled(slot, {"cartographicDegrees": list(chain(*points))})]
    if is_list_of_places(value):
        raise GeoError(
            f"{slot.field} takes one place, not a list.", "Write a packet for each, or use $route."
        )
    where = context.point(options)
    if slot.field == "coordinates":
        return [draft.filled(slot, {"wsenDegrees": where.surroundings()})]
    return [draft.filled(slot, {"cartographicDegrees": where.degrees})]


def boundary(draft: Draft, slot: Slot, context: Context) -> list[Packet]:
    """The first part keeps the packet's id and its other graphics, so a country is labelled once."""
    if slot.field != "positions":
        return place(draft, slot, context)
    options = draft.options(slot, "name")
    spec = BOUNDARY.read(options if isinstance(options, dict) else {"name": options})
    names = spec.get("name")
    areas = [
        context.locate(n, outlined=True) for n in (names if isinstance(names, list) and names else [names])
    ]
    height, graphic = spec.amount("height", 0, 0, MAX_HEIGHT, METRES), str(slot.path[0])
    packets = []
    for area in areas:
        named = {"name": area.name} | draft.packet
        for part in gazetteer.outline(area.outline):
            context.spend(numbers=1.5 * sum(map(len, part.rings)))
            rings = [
                [v for xy in zip(r[::2], r[1::2], strict=True) for v in (*xy, height)] for r in part.rings
            ]
            for each in [rings] if graphic == "polygon" else [[line] for r in rings for line in _borders(r)]:
                packet = with_rings(named, [graphic], each)
                packets.append(with_property(packet, "outlying", True) if part.outlying else packet)
    packets[0] = draft.packet | packets[0]
    if not POSITIONED.isdisjoint(draft.packet):
        packets[0].setdefault("position", {"cartographicDegrees": areas[0].degrees})
    context.note("Outlines are from Natural Earth and the US Census Bureau.")
    return packets


def _borders(ring: list[float]) -> list[list[float]]:
    """A ring as lines, without the seams where an outline was cut at the antimeridian or the South Pole."""
    lines: list[list[float]] = [[]]
    ring = closed(ring)
    for index in range(0, len(ring) - 3, 3):
        x, y, _, next_x, next_y, _ = edge = ring[index : index + 6]
        if abs(x) == abs(next_x) == 180 or -90 in (y, next_y):
            lines.append([])
        else:
            lines[-1] += edge[3:] if lines[-1] else edge
    return [line for line in lines if line]


def route(draft: Draft, slot: Slot, context: Context, timeline: Timeline) -> list[Packet]:
    journey = Route(draft.options(slot, "via"), context)
    if slot.field == "positions":
        return [draft.filled(slot, {"cartographicDegrees": earth.packed([journey.line()], [6, 6, 2])})]
    start, stop = timeline.bounds() if timeline.is_given else (timeline.written_start, None)
    times, points = journey.timed(start, stop)
    if stop is not None and times[-1] > stop + 1:
        message = f"The clock stops at {iso(stop)}, before the route arrives at {iso(round(times[-1]))}."
        context.cautions.append(GeoError(message, "Omit the clock, or lengthen it.", OFF_CLOCK))
    timeline.cover(times[0], times[-1])
    position = {
        "epoch": iso(times[0]),
        "cartographicDegrees": earth.packed([times - times[0], points], [3, 7, 7, 2]),
        "forwardExtrapolationType": "HOLD",
        "backwardExtrapolationType": "HOLD",
    }
    packet = draft.filled(slot, position)
    packet.setdefault("orientation", {"velocityReference": "#position"})
    return [packet]
