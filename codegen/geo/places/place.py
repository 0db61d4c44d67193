"""A named spot on the globe."""

from dataclasses import dataclass
from typing import Any

#: Degrees from a point to the edge of its surroundings.
AROUND = 0.15


@dataclass(frozen=True)
class Site:
    """One of the team's own places."""

    name: str
    longitude: float
    latitude: float
    height: float = 0.0
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Place:
    name: str
    #: site, continent, area, country, region, city, airport or coordinates.
    kind: str
    longitude: float
    latitude: float
    height: float = 0.0
    #: West, south, east and north of an area's mainland. West exceeds east across the antimeridian.
    rectangle: tuple[float, ...] | None = None
    #: The name in full, such as "Paris, Texas, United States". Looking it up gives this place again.
    label: str = ""
    #: A sentence on how the name was read.
    note: str = ""
    #: How well known it is, for choosing among namesakes.
    prominence: float = 0.0
    #: The codes of its country and region, such as "US" and "US.TX".
    country: str = ""
    region: str = ""
    #: The key of its outline, if it has one.
    outline: str = ""

    @property
    def degrees(self) -> list[float]:
        return [self.longitude, self.latitude, self.height]

    def surroundings(self) -> list[float]:
        """Its rectangle, or for a point one that shows a town."""
        if self.rectangle:
            return list(self.rectangle)
        west, east = ((self.longitude + side * AROUND + 180) % 360 - 180 for side in (-1, 1))
        south, north = max(self.latitude - AROUND, -90), min(self.latitude + AROUND, 90)
        return [round(edge, 5) for edge in (west, south, east, north)]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "label": self.label,
            "kind": self.kind,
            "longitude": self.longitude,
            "latitude": self.latitude,
            "height": self.height,
            "rectangle": self.rectangle and list(self.rectangle),
            "note": self.note,
        }
