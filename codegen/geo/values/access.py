"""`$access`: when another packet's satellites can be seen from a site."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.entities import fixed_position
from codegen.geo.errors import GeoError, quote
from codegen.geo.orbits.satellites import Satellite
from codegen.geo.places.place import Place
from codegen.geo.results import Feature, Interval, Result, Table
from codegen.geo.spec import Keys, Spec, iso
from codegen.geo.value import Call, Value
from codegen.violations import Rule

NO_ACCESS = Rule("no-access", "Warns when a satellite never rises over a site during the clock.")
ACCESS = Keys(
    "$access",
    "from satellite orbit of",
    "to site place station",
    "minElevation elevation minimumElevation elevationMask mask",
)
MIN_ELEVATION = 10
#: The seconds between looks at the sky. A briefer pass can be missed.
STEP = 10


def compute(call: Call) -> Result:
    options, entities = call.merged("to"), call.context.entities
    spec = ACCESS.read(options if isinstance(options, dict) else {"to": options})
    satellite, site = spec.get("from"), spec.get("to")
    if isinstance(site, str) and site in entities.members:
        satellite, site = site, satellite
    about, members = entities.members_of(satellite, call.packet_id, "$orbit")
    satellites = {index: member.subject for index, member in members.items()}
    names = [member.name for member in members.values()]
    place, window = _site(site, call.context), call.context.timeline.window()
    return replace(passes(satellites, names, place, spec, window, call.context), about=about)


def passes(
    satellites: Mapping[int, Satellite],
    names: Sequence[str],
    site: Place,
    spec: Spec,
    window: Interval,
    context: Context,
) -> Result:
    """A feature for each satellite, which is given by its index among its packet's members."""
    lowest = spec.amount("minElevation", MIN_ELEVATION, -10, 90)
    found = {index: _in_view(each, site, lowest, window, context) for index, each in satellites.items()}
    timed = sorted((span, name) for name, spans in zip(names, found.values(), strict=True) for span in spans)
    rows = [(name, site.name, iso(span.start), iso(span.stop)) for span, name in timed]
    result = Result(
        [Feature(intervals=spans, follows=index) for index, spans in found.items()],
        tables=[Table("passes", ("satellite", "site", "start", "stop"), rows)],
    )
    if rows:
        first = f"the first from {rows[0][2]} to {rows[0][3]}"
        result.notes.append(
            f"Computed passes at least {lowest:g}° above {site.name}: {len(rows):,}, {first}."
        )
    else:
        message = f"No satellite rises {lowest:g}° above {site.name} during the clock."
        hint = 'Lengthen the clock, lower minElevation, or give the orbit "over".'
        context.cautions.append(GeoError(message, hint, NO_ACCESS))
    return result


def _site(name: Any, context: Context) -> Place:
    if name is None:
        raise GeoError("$access needs a site.", 'Write {"from": SATELLITE_ID, "to": PLACE_OR_ID}.')
    if not isinstance(name, str) or name not in context.entities.placed:
        return context.point(name)
    packet = context.entities.placed[name]
    if (where := fixed_position(packet)) is None:
        raise GeoError(f"The site {quote(name)} must stand still.", "Give it a $place, or three coordinates.")
    return replace(context.point(where), name=str(packet.get("name", name)))


def _in_view(
    satellite: Satellite, site: Place, lowest: float, window: Interval, context: Context
) -> list[Interval]:
    """When the satellite stands at least `lowest` degrees above the site's horizon, to the second."""
    start, stop = window.start, window.stop
    steps = math.ceil((stop - start) / STEP)
    context.spend(numbers=steps / 4)
    times = np.linspace(start, stop, steps + 1)
    sight = satellite.fixed(times) - earth.cartesian(site.degrees)
    margin = sight @ earth.upward(site.degrees) / np.linalg.norm(sight, axis=1) - math.sin(
        math.radians(lowest)
    )
    seen = margin >= 0
    before = np.flatnonzero(seen[:-1] != seen[1:])
    share = margin[before] / (margin[before] - margin[before + 1])
    crossings = np.clip((times[before] + share * (times[1] - times[0])).round(), start, stop)
    edges = [start] * int(seen[0]) + crossings.tolist() + [stop] * int(seen[-1])
    return [Interval(rise, fall) for rise, fall in zip(edges[::2], edges[1::2], strict=True) if rise < fall]


VALUE = Value("access", compute, ACCESS, ("availability", "show"), rules=(NO_ACCESS,), stage=5, needs="orbit")
