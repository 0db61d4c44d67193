"""The times at which to sample a satellite, so that Cesium can interpolate between them."""

import math

import numpy as np

from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.earth import Array
from codegen.geo.orbits.satellites import Satellite

#: The radians between samples at perigee. Lagrange interpolation then errs by metres, a straight line by 600
#: m.
CURVED_SWEEP, STRAIGHT_SWEEP = 0.2, 0.024


def sample_times(satellite: Satellite, start: float, stop: float, sweep: float, context: Context) -> Array:
    """Evenly spaced times, close enough for the fastest part of the orbit as seen from the turning Earth."""
    eccentricity = satellite.model.ecco
    at_perigee = math.tau / satellite.period * math.sqrt((1 + eccentricity) / (1 - eccentricity) ** 3)
    step = sweep * (1 - eccentricity / 2) / (at_perigee + earth.SPIN)
    steps = max(8, math.ceil((stop - start) / step))
    context.spend(numbers=4 * steps)
    whole_seconds = (stop - start) / steps >= 2
    offsets = np.linspace(0, stop - start, steps + 1)
    return start + (np.ceil(offsets) if whole_seconds else offsets.round(3))
