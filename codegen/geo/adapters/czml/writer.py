"""Writes any value's result into the packet that asked for it."""

import json
from itertools import pairwise
from typing import Any

from codegen.constants import DAY
from codegen.geo.adapters.czml.drafts import filled
from codegen.geo.adapters.czml.search import Occurrence
from codegen.geo.adapters.samples import cartesian_samples, flat, geodetic_position
from codegen.geo.context import Context
from codegen.geo.entities import Member
from codegen.geo.results import Companion, Feature, Journey, Result, Trajectory
from codegen.geo.spec import interval, iso
from codegen.packets import POSITIONED, Ids, Packet, only, reference, repointed, with_property

#: The default styles of companions.
DOT = {"pixelSize": 8}
LINE = {"width": 1.5, "material": {"solidColor": {"color": {"rgba": [255, 214, 10, 200]}}}}
LINK = {"width": 2, "material": {"solidColor": {"color": {"rgba": [0, 255, 255, 255]}}}}
HOLD = {"forwardExtrapolationType": "HOLD", "backwardExtrapolationType": "HOLD"}


class Writer:
    def __init__(self, context: Context, ids: Ids) -> None:
        self._context, self._ids = context, ids

    def write(self, packet: Packet, occurrence: Occurrence, result: Result) -> list[Packet]:
        """The packets that take this one's place, counted against the cap, each with an id of its own."""
        packets: list[Packet] = []
        if result.features and result.features[0].subject is not None:
            packet = packet | {"id": str(packet.get("id") or self._ids.fresh("satellite"))}
            templates = self._members(packet, result.features)
        else:
            templates = [self._follower(packet, result.about, feature) for feature in result.features]
        for template, feature in zip(templates, result.features, strict=True):
            named = template if feature.name is None else {"name": feature.name} | template
            packets += self._drawn(named, occurrence, feature, is_first=not packets)
        for extra in packets[1:]:
            if "id" in extra and extra["id"] == packet.get("id"):
                extra["id"] = self._ids.fresh(str(extra["id"]))
        if count := len(packets[1:]) + len(result.companions):
            size = len(json.dumps(packet.get("description", ""), default=str))
            self._context.spend(packets=count, characters=count * size)
        return packets + self._companions(str(packet.get("id")), result.companions)

    def _members(self, packet: Packet, features: list[Feature]) -> list[Packet]:
        """A copy of the packet for each member, which other values can then find by the written id."""
        written, copies = packet["id"], []
        members: list[Member] = []
        for feature in features:
            own = self._ids.fresh(written) if members else written
            copy: Packet = (repointed(packet, written, own) if members else packet) | {"id": own}
            if len(features) > 1:
                copy["name"] = feature.name
                if isinstance(copy.get("label"), dict):
                    copy["label"] = copy["label"] | {"text": feature.name}
            members.append(Member(own, str(copy.get("name") or feature.name or own), feature.subject))
            copies.append(copy)
        self._context.entities.members[written] = members
        return copies

    def _follower(self, packet: Packet, about: str, feature: Feature) -> Packet:
        """The packet, with its references to `about` turned to the member that the feature follows."""
        own = about if feature.follows is None else self._context.entities.members[about][feature.follows].id
        return packet if own in (about, packet.get("id")) else repointed(packet, about, own)

    def _companions(self, owner: str, companions: list[Companion]) -> list[Packet]:
        ids = {companion.role: self._ids.fresh(f"{owner}-{companion.role}") for companion in companions}
        packets = []
        for role, name, features, links_to in companions:
            packet: Packet = {"id": ids[role], "name": name}
            if links_to:
                ends = {"references": [reference(owner), reference(ids[links_to])]}
                packet |= {"availability": {}, "polyline": {"positions": ends, **LINK}}
                path: tuple[str, ...] = ("availability",)
            elif features[0].shapes:
                packet["polyline"], path = {"positions": {}, **LINE}, ("polyline", "positions")
            else:
                packet["position"], packet["point"], path = {}, DOT, ("position",)
            packets += self.write(packet, Occurrence("", path), Result(features, about=owner))
        return packets

    def _drawn(
        self, packet: Packet, occurrence: Occurrence, feature: Feature, *, is_first: bool
    ) -> list[Packet]:
        for name, point in (feature.landmarks or {}).items():
            packet = with_property(packet, name, {"cartographicDegrees": list(point)})
        match occurrence.field:
            case "positions":
                return _with_shapes(packet, occurrence, feature, is_first or feature.follows is not None)
            case "coordinates":
                return [filled(packet, occurrence, {"wsenDegrees": feature.box})]
            case "availability":
                spans = [interval(each.start, each.stop) for each in feature.intervals or ()]
                return [_with_straight_link(filled(packet, occurrence, spans))] if spans else []
            case "show":
                return [_with_straight_link(filled(packet, occurrence, self._switching(feature)))]
        if isinstance(feature.track, Journey):
            moving = filled(packet, occurrence, geodetic_position(feature.track, 7) | HOLD)
            return [{"orientation": {"velocityReference": "#position"}} | moving]
        if feature.track:
            return [_with_trajectory(packet, occurrence, feature.track)]
        return [filled(packet, occurrence, {"cartographicDegrees": feature.position})]

    def _switching(self, feature: Feature) -> list[dict[str, Any]]:
        """Cesium takes `show` as true outside its intervals, so the gaps are written out too."""
        clock = self._context.timeline.window()
        edges = [clock.start, *(edge for each in feature.intervals or () for edge in (each.start, each.stop))]
        return [
            {"interval": interval(start, stop), "boolean": index % 2 == 1}
            for index, (start, stop) in enumerate(pairwise([*edges, clock.stop]))
            if start < stop
        ]


def _with_shapes(
    packet: Packet, occurrence: Occurrence, feature: Feature, keeps_graphics: bool
) -> list[Packet]:
    """A packet for each shape. Only the first can keep the other graphics, so that a label appears once."""
    graphic, packets = str(occurrence.path[0]), []
    bare = only(packet, graphic)
    if feature.position and not POSITIONED.isdisjoint(packet):
        packet = {"position": {"cartographicDegrees": feature.position}} | packet
    for index, shape in enumerate(feature.shapes):
        outer, *holes = map(flat, shape.rings)
        part = filled(
            packet if keeps_graphics and not index else bare, occurrence, {"cartographicDegrees": outer}
        )
        if holes:
            part[graphic]["holes"] = {"cartographicDegrees": holes}
        packets.append(with_property(part, "outlying", True) if shape.outlying else part)
    return packets


def _with_trajectory(packet: Packet, occurrence: Occurrence, track: Trajectory) -> Packet:
    position = {
        "epoch": iso(track.times[0]),
        "cartesian": cartesian_samples(track),
        "interpolationAlgorithm": "LAGRANGE",
        "interpolationDegree": 5,
        "referenceFrame": "INERTIAL" if track.is_inertial else "FIXED",
    }
    packet = filled(packet, occurrence, position)
    path = packet.get("path")
    if track.period and isinstance(path, dict) and path.keys().isdisjoint({"leadTime", "trailTime"}):
        # Without these, a path would show every revolution of the clock at once.
        half = round(track.period / 2) * (2 if track.period > DAY / 4 else 1)
        packet["path"] = path | {"leadTime": half, "trailTime": half}
    return packet


def _with_straight_link(packet: Packet) -> Packet:
    """A polyline between two entities is a line of sight, but by default Cesium bends it round the globe."""
    line = packet.get("polyline")
    if isinstance(line, dict) and isinstance(ends := line.get("positions"), dict) and "references" in ends:
        return packet | {"polyline": {"arcType": "NONE"} | line}
    return packet
