"""The Earth's shape and rotation. Times are Unix seconds, lengths metres, and points rows of an array."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import erfa
import numpy as np
from astropy_iers_data import IERS_A_FILE
from numpy.typing import ArrayLike, NDArray

from codegen.constants import DAY

Array = NDArray[np.float64]

RADIUS = 6378137.0
#: The least radius of curvature, where a straight chord sags most.
TIGHTEST_CURVE = 6335439.0
GM = 3.986004418e14
J2 = 1.08262668e-3
SPIN = 7.2921150e-5
UNIX_JULIAN_DATE = 2440587.5
UNIX_MODIFIED_DATE = 40587
# The IERS table has one line of fixed width a day, from this modified Julian date.
IERS_FIRST_DAY, IERS_LINE_BYTES, IERS_UT1_COLUMNS = 41684, 188, slice(58, 68)


def cartesian(geodetic: ArrayLike) -> Array:
    """Earth-fixed x, y and z from degrees of longitude and latitude, and height."""
    points = np.asarray(geodetic, dtype=float)
    return erfa.gd2gc(erfa.WGS84, np.radians(points[..., 0]), np.radians(points[..., 1]), points[..., 2])


def geodetic(fixed: Array) -> Array:
    longitude, latitude, height = erfa.gc2gd(erfa.WGS84, fixed)
    return np.stack([np.degrees(longitude), np.degrees(latitude), height], axis=-1)


def beneath(fixed: Array) -> Array:
    """The geodetic points on the ground below."""
    return geodetic(fixed) * [1, 1, 0]


def upward(points: ArrayLike) -> Array:
    """The unit normals to the ellipsoid at geodetic points."""
    radians = np.radians(np.asarray(points, dtype=float))
    return erfa.s2c(radians[..., 0], radians[..., 1])


def facing(direction: Array) -> tuple[float, float]:
    """The longitude and latitude at which the ground faces in this direction."""
    x, y, z = direction.tolist()
    return math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))


def local_axes(direction: Array) -> Array:
    """East, north and up, as rows, at the place where the ground faces in this direction."""
    longitude, latitude = map(math.radians, facing(direction))
    x, y, level, rise = math.cos(longitude), math.sin(longitude), math.cos(latitude), math.sin(latitude)
    return np.array([[-y, x, 0], [-rise * x, -rise * y, level], [level * x, level * y, rise]])


def travelled(longitude: float, latitude: float, bearing: ArrayLike, distance: ArrayLike) -> Array:
    """The longitudes and latitudes that geodesics from a point reach. Bearings are degrees from north."""
    longitudes, latitudes, _ = _geodesics().fwd(*np.broadcast_arrays(longitude, latitude, bearing, distance))
    return np.column_stack([longitudes, latitudes])


def course(longitude: float, latitude: float, to_longitude: float, to_latitude: float) -> tuple[float, float]:
    """The first bearing and the length of the geodesic between two points."""
    bearing, _, length = _geodesics().inv(longitude, latitude, to_longitude, to_latitude)
    return bearing, length


@cache
def _geodesics() -> Any:
    from pyproj import Geod  # It is slow to load, and most documents have no geodesic.

    return Geod(ellps="WGS84")


def between(points: Array, marks: Array, wanted: Array) -> Array:
    """Geodetic points on the great circles through `points`, which stand at `marks` along the way."""
    normals = np.column_stack([np.interp(wanted, marks, axis) for axis in upward(points).T])
    return np.column_stack([*np.degrees(erfa.c2s(normals)), np.interp(wanted, marks, points[:, 2])])


def clear_of_ground(points: Array) -> Array:
    """Geodetic points, raised just enough for the straight lines between them to stay above the ground."""
    chords = np.linalg.norm(np.diff(cartesian(points * [1, 1, 0]), axis=0), axis=1)
    sag = np.pad(chords**2 / (8 * TIGHTEST_CURVE), 1)
    least = np.maximum(sag[:-1], sag[1:])
    return np.column_stack([points[:, :2], np.maximum(points[:, 2], np.ceil(least * 100) / 100)])


def sidereal_angle(times: ArrayLike) -> Array:
    """The angle in radians from TEME's x axis to Greenwich."""
    seconds = np.asarray(times, dtype=float)
    lead = _rotation_lead(int(seconds.flat[0] // DAY))
    return erfa.gmst82(UNIX_JULIAN_DATE, (seconds + lead) / DAY)


def teme_to_fixed(teme: Array, times: Array) -> Array:
    """Earth-fixed points from SGP4's. Polar motion, which moves the ground by about 15 m, is left out."""
    return _turned(teme, sidereal_angle(times))


def fixed_to_inertial(fixed: Array, times: Array) -> Array:
    """The inverse of Cesium's own ICRF transform, which takes UTC for UT1, so the ground track is true."""
    days = times / DAY
    intermediate = _turned(fixed, -erfa.era00(UNIX_JULIAN_DATE, days))
    return intermediate @ erfa.c2i00b(UNIX_JULIAN_DATE, days.mean())


def packed(columns: Sequence[ArrayLike], decimals: Sequence[int]) -> list[Any]:
    """Columns side by side, rounded and flattened as CZML packs its samples."""
    table = np.column_stack([np.asarray(column) for column in columns])
    if not any(decimals):
        return table.round().astype(np.int64).ravel().tolist()
    return rounded(table, decimals).ravel().tolist()


def rounded(table: Array, decimals: Sequence[int]) -> Array:
    """Each column to its own number of decimals."""
    scale = 10.0 ** np.array(decimals)
    return (table * scale).round() / scale


def _turned(points: Array, angle: Array) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    x, y, z = points.T
    return np.column_stack([cos * x + sin * y, cos * y - sin * x, z])


@lru_cache(maxsize=64)
def _rotation_lead(unix_day: int) -> float:
    """UT1 less UTC in seconds, or 0 outside the table. Each second moves a geostationary satellite 3 km."""
    line = unix_day + UNIX_MODIFIED_DATE - IERS_FIRST_DAY
    if line < 0:
        return 0.0
    with open(IERS_A_FILE, "rb") as table:  # noqa: PTH123
        table.seek(line * IERS_LINE_BYTES)
        return float(table.read(IERS_LINE_BYTES)[IERS_UT1_COLUMNS].strip() or 0)
