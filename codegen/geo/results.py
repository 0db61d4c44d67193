"""What a computed value gives. These types know nothing of CZML or scripts: the adapters translate them.

A geodetic point is longitude, latitude and height, in degrees and metres. Times are Unix seconds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from codegen.geo.earth import Array


class Shape(NamedTuple):
    kind: Literal["point", "line", "polygon"]
    #: Arrays of geodetic points: one for a point or a line, or a polygon's outer ring and then its holes.
    #: A ring does not repeat its first point.
    rings: "list[Array]"
    #: Whether it lies so far from the other shapes that the camera should leave it out.
    outlying: bool = False


class Journey(NamedTuple):
    """A track of geodetic points, close enough together to be joined by straight lines."""

    times: "Array"
    points: "Array"


class Trajectory(NamedTuple):
    """A track of x, y and z in metres, which follows a smooth curve between its samples."""

    times: "Array"
    points: "Array"
    is_inertial: bool = False
    #: The seconds that one revolution takes, if the track is an orbit.
    period: float | None = None


@dataclass(frozen=True, order=True)
class Interval:
    start: float
    stop: float


@dataclass(slots=True)
class Feature:
    """One thing on the globe. It need only have the parts that its call asked for."""

    #: Its packets get this name, unless the author gave one.
    name: str | None = None
    #: The geodetic point at which it stands or is labelled.
    position: Sequence[float] | None = None
    #: West, south, east and north. West exceeds east across the antimeridian.
    box: Sequence[float] | None = None
    shapes: Sequence[Shape] = ()
    track: Journey | Trajectory | None = None
    #: When it is to be shown.
    intervals: Sequence[Interval] | None = None
    #: More facts for scripts. Besides JSON, they may hold arrays of geodetic points, intervals and features.
    details: Mapping[str, Any] = field(default_factory=dict)
    #: Geodetic points that it relates to, by name. Its packet keeps them as custom properties.
    landmarks: Mapping[str, Sequence[float]] | None = None
    #: What other values are given when they name its packet. A feature with a subject is called a member,
    #: and gets a packet and an id of its own.
    subject: Any = None
    #: The member that it belongs to, as an index among the members of `Result.about`.
    follows: int | None = None


class Companion(NamedTuple):
    """Features that an option adds beside the result's own. CZML draws them in a default style."""

    #: The end of their ids, as in "sat-track".
    role: str
    name: str
    features: list[Feature]
    #: The role of an earlier companion. Each feature is then a line from its member to that companion.
    links_to: str = ""


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]


class LegendEntry(NamedTuple):
    text: str
    #: A colour as "#rrggbb" or "#rrggbbaa", or a size.
    symbol: str | float


class Legend(NamedTuple):
    column: str
    shows: Literal["colour", "size"]
    #: One entry for each category, or the evenly spaced stops of a ramp, of which only the ends have text.
    entries: tuple[LegendEntry, ...]
    spacing: Literal["categories", "linear", "logarithmic"]


@dataclass
class Result:
    features: list[Feature]
    #: Whether a script gets a list of the features, and not just the first.
    is_list: bool = False
    #: The id of the packet whose members the features follow.
    about: str = ""
    companions: list[Companion] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    legends: list[Legend] = field(default_factory=list)
    #: Sentences for the user.
    notes: list[str] = field(default_factory=list)
