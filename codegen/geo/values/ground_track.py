"""`$groundTrack`: the line on the ground beneath another packet's satellites, or the point that traces it."""

from collections.abc import Mapping

from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.errors import GeoError
from codegen.geo.orbits.sampling import CURVED_SWEEP, sample_times
from codegen.geo.orbits.satellites import Satellite
from codegen.geo.results import Feature, Interval, Result, Shape, Trajectory
from codegen.geo.spec import Keys
from codegen.geo.value import Call, Value, Wanted

#: The radians that a satellite sweeps between two points of the line.
LINE_SWEEP = 0.05


def compute(call: Call) -> Result:
    context = call.context
    about, members = context.entities.members_of(call.given, call.packet_id, "$orbit")
    satellites = {index: member.subject for index, member in members.items()}
    return Result(beneath(satellites, context.timeline.window(), call.wanted, context), about=about)


def beneath(
    satellites: Mapping[int, Satellite], window: Interval, wanted: Wanted, context: Context
) -> list[Feature]:
    """A feature for each satellite, which is given by its index among its packet's members."""
    features = []
    for index, satellite in satellites.items():
        if satellite.station and wanted in (Wanted.AREAS, Wanted.LINES):
            raise GeoError("A geostationary satellite's ground track is one point.", "Use it as a position.")
        sweep = CURVED_SWEEP / 2 if wanted is Wanted.POSITION else LINE_SWEEP
        times = sample_times(satellite, window.start, window.stop, sweep, context)
        points = earth.beneath(satellite.fixed(times))
        if wanted is Wanted.POSITION:
            features.append(Feature(track=Trajectory(times, earth.cartesian(points)), follows=index))
        else:
            line = points if wanted is Wanted.EVERYTHING else earth.rounded(points, [4, 4, 0])
            features.append(Feature(shapes=[Shape("line", [line])], follows=index))
    return features


VALUE = Value("groundTrack", compute, Keys("$groundTrack"), ("positions", "position"), stage=4, needs="orbit")
