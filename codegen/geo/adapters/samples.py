"""Tracks and rings as the flat lists of numbers that Cesium reads. Times count from a track's start."""

from typing import Any

from codegen.geo import earth
from codegen.geo.results import Journey, Trajectory
from codegen.geo.spec import iso


def cartesian_samples(track: Journey | Trajectory) -> list[float]:
    offsets = track.times - track.times[0]
    if isinstance(track, Journey):
        return earth.packed([offsets, earth.cartesian(track.points)], [3, 2, 2, 2])
    return earth.packed([offsets, track.points], [0 if offsets[1] >= 2 else 3, 0, 0, 0])


def geodetic_position(journey: Journey, decimals: int) -> dict[str, Any]:
    """A sampled CZML position. `decimals` is for its longitudes and latitudes."""
    samples = earth.packed([journey.times - journey.times[0], journey.points], [3, decimals, decimals, 2])
    return {"epoch": iso(journey.times[0]), "cartographicDegrees": samples}


def flat(points: earth.Array) -> list[float]:
    numbers = points.ravel().tolist()
    # Most shapes lie on the ground, and JSON writes 0 shorter than 0.0.
    if not any(numbers[2::3]):
        numbers[2::3] = [0] * len(points)
    return numbers
