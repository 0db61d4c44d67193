"""The forms about satellites: $orbit, $groundTrack and $access."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from codegen.constants import DAY
from codegen.geo import earth, orbits
from codegen.geo.context import Context
from codegen.geo.errors import NO_ACCESS, GeoError, quote
from codegen.geo.orbits import CROWD, CROWD_SECONDS, CURVED_SWEEP, MIN_ELEVATION, Orbit
from codegen.geo.place import Place
from codegen.geo.satellites import Satellite
from codegen.geo.slots import Draft, Slot
from codegen.geo.spec import Keys, interval, is_number, iso
from codegen.geo.timeline import Timeline
from codegen.packets import Ids, Packet, reference, repointed, with_property

ACCESS = Keys(
    "$access",
    "from satellite orbit of",
    "to site place station",
    "minElevation elevation minimumElevation elevationMask mask",
)
DOT = {"pixelSize": 8}
TRACK_MATERIAL = {"solidColor": {"color": {"rgba": [255, 214, 10, 200]}}}
LINK_MATERIAL = {"solidColor": {"color": {"rgba": [0, 255, 255, 255]}}}


class Sky:
    """A document's satellites. Every orbit is planned before any is sampled, since they share one clock."""

    def __init__(self, context: Context, timeline: Timeline, ids: Ids) -> None:
        self._context, self._timeline, self._ids = context, timeline, ids
        #: By the id that was written, each satellite with the id of its own packet.
        self._fleets: dict[str, list[tuple[str, Satellite]]] = {}
        #: The packets that have a position, by id.
        self._placed: dict[str, Packet] = {}

    def prepare(self, drafts: list[Draft]) -> None:
        """Notes where packets stand, and settles the clock. Faults are left for `orbit` to report."""
        planned = []
        for draft in drafts:
            if isinstance(draft.packet, dict) and "position" in draft.packet:
                self._placed[str(draft.packet.get("id"))] = draft.packet
            for slot in draft.slots:
                with suppress(GeoError):
                    planned += [self._read(draft, slot)] if slot.form == "$orbit" else []
        if self._timeline.is_given or not planned:
            return
        start, stop = self._timeline.bounds()
        length = CROWD_SECONDS if sum(orbit.count for orbit in planned) > CROWD else DAY
        timed = [orbit for orbit in planned if orbit.is_timed]
        for orbit in timed or ([] if stop else [max(planned, key=lambda orbit: orbit.epoch or -math.inf)]):
            with suppress(GeoError):
                begin = orbit.start() if start is None or "start" in orbit.spec else start
                self._timeline.cover(begin, orbit.stop(begin, length))

    def _read(self, draft: Draft, slot: Slot) -> Orbit:
        return Orbit(draft.options(slot, "tle"), self._context, uploaded=draft.row is not None)

    def _window(self, orbit: Orbit | None = None) -> tuple[float, float]:
        start, stop = self._timeline.bounds()
        if orbit:
            # Reports what `prepare` passed over.
            orbit.stop(orbit.start() if start is None or "start" in orbit.spec else start, DAY)
        if start is None or stop is None:
            raise GeoError("The document has no clock, and no orbit to take one from.")
        return start, stop

    def orbit(self, draft: Draft, slot: Slot) -> list[Packet]:
        orbit = self._read(draft, slot)
        start, stop = self._window(orbit)
        satellites = orbit.satellites(start, stop)
        written_id = str(draft.packet.get("id") or self._ids.fresh("satellite"))
        fleet = [
            (self._ids.fresh(written_id) if n else written_id, each) for n, each in enumerate(satellites)
        ]
        schedules = [orbits.sample_times(s, start, stop, CURVED_SWEEP, self._context) for s in satellites]
        packets = []
        for (packet_id, satellite), times in zip(fleet, schedules, strict=True):
            points = satellite.fixed(times)
            position = _sampled(times, earth.fixed_to_inertial(points, times) if orbit.inertial else points)
            position["referenceFrame"] = "INERTIAL" if orbit.inertial else "FIXED"
            member = _member(draft, written_id, packet_id, satellite, len(fleet) > 1)
            packets.append(_with_path_times(member.filled(slot, position), satellite))
            self._timeline.cover(start, stop, period=satellite.period)
        self._fleets[written_id] = fleet
        if "over" in orbit.spec:
            over = self._context.point(orbit.spec["over"])
            packets[0] = with_property(packets[0], "over", {"cartographicDegrees": over.degrees})
        return packets + self._companions(orbit, written_id, satellites[0])

    def _companions(self, orbit: Orbit, satellite_id: str, first: Satellite) -> list[Packet]:
        """What the options groundTrack and access stand for."""
        packets: list[Packet] = []
        if orbit.spec.get("groundTrack"):
            beneath = {"$groundTrack": satellite_id}
            line = {"polyline": {"positions": beneath, "width": 1.5, "material": TRACK_MATERIAL}}
            dot = {"position": beneath, "point": DOT}
            track_id = self._ids.fresh(f"{satellite_id}-track")
            packets.append({"id": track_id, "name": "Ground track"} | (dot if first.station else line))
        if "access" in orbit.spec:
            site, site_id = self._context.point(orbit.spec["access"]), self._ids.fresh(f"{satellite_id}-site")
            position = {"cartographicDegrees": site.degrees}
            self._placed[site_id] = {"id": site_id, "name": site.name, "position": position, "point": DOT}
            access = {"from": satellite_id, "to": site_id, "minElevation": orbit.spec.get("minElevation")}
            ends = {"references": [reference(satellite_id), reference(site_id)]}
            link = {
                "id": self._ids.fresh(f"{satellite_id}-link"),
                "name": f"Link to {site.name}",
                "availability": {"$access": access},
                "polyline": {"positions": ends, "width": 2, "material": LINK_MATERIAL},
            }
            packets += [self._placed[site_id], link]
        return packets

    def _fleet(self, name: Any, draft: Draft) -> tuple[str, list[tuple[str, Satellite]]]:
        """The named packet's satellites; with no name, this packet's or the only ones there are."""
        own = str(draft.packet.get("id"))
        if name is None or name is True:
            name = own if own in self._fleets or len(self._fleets) != 1 else next(iter(self._fleets))
        if not isinstance(name, str) or name not in self._fleets:
            known = ", ".join(map(quote, list(self._fleets)[:10]))
            hint = (
                f"Those with one are {known}." if known else "Give a packet an $orbit, and name its id here."
            )
            raise GeoError(f"{quote(name)} is not the id of a packet with an $orbit.", hint)
        # A member of a constellation that names the constellation means itself.
        fleet = self._fleets[name]
        return name, [member for member in fleet if member[0] == own] or fleet

    def ground_track(self, draft: Draft, slot: Slot) -> list[Packet]:
        name, fleet = self._fleet(draft.value(slot), draft)
        start, stop = self._window()
        packets = []
        for packet_id, satellite in fleet:
            if slot.field == "position":
                times = orbits.sample_times(satellite, start, stop, CURVED_SWEEP / 2, self._context)
                result = _sampled(times, earth.cartesian(earth.beneath(satellite.fixed(times))))
            elif satellite.station:
                raise GeoError(
                    "A geostationary satellite's ground track is one point.", "Use it as a position."
                )
            else:
                points = orbits.ground_track(satellite, start, stop, self._context)
                result = {"cartographicDegrees": earth.packed([points], [4, 4, 0])}
            packets.append(_follower(draft, name, packet_id).filled(slot, result))
        return packets

    def access(self, draft: Draft, slot: Slot) -> list[Packet]:
        options = draft.options(slot, "to")
        spec = ACCESS.read(options if isinstance(options, dict) else {"to": options})
        ends = spec.get("from"), spec.get("to")
        satellite_name, site_name = (
            ends[::-1] if isinstance(ends[1], str) and ends[1] in self._fleets else ends
        )
        name, fleet = self._fleet(satellite_name, draft)
        site, (start, stop) = self._site(site_name), self._window()
        found = [(i, orbits.passes(each, site, spec, start, stop, self._context)) for i, each in fleet]
        self._report(
            site, [span for _, spans in found for span in spans], spec.get("minElevation", MIN_ELEVATION)
        )
        packets = []
        for packet_id, spans in found:
            follower = _follower(draft, name, packet_id)
            if slot.field == "show":
                packets.append(_straightened(follower.filled(slot, _switching(spans, start, stop))))
            elif spans:
                packets.append(_straightened(follower.filled(slot, [interval(*span) for span in spans])))
        return packets

    def _site(self, name: Any) -> Place:
        if name is None:
            raise GeoError("$access needs a site.", 'Write {"from": SATELLITE_ID, "to": PLACE_OR_ID}.')
        if not isinstance(name, str) or name not in self._placed:
            return self._context.point(name)
        packet = self._placed[name]
        position = packet["position"] if isinstance(packet["position"], dict) else {}
        where = position.get("cartographicDegrees", position.get("cartesian"))
        if not isinstance(where, list) or len(where) != 3 or not all(map(is_number, where)):
            raise GeoError(
                f"The site {quote(name)} must stand still.", "Give it a $place, or three coordinates."
            )
        if "cartographicDegrees" not in position:
            where = earth.geodetic(np.array(where, dtype=float).clip(-1e9, 1e9)).tolist()
        return replace(self._context.point(where), name=str(packet.get("name", name)))

    def _report(self, site: Place, spans: list[tuple[float, float]], elevation: Any) -> None:
        if not spans:
            message = f"No satellite rises {elevation}° above {site.name} during the clock."
            hint = 'Lengthen the clock, lower minElevation, or give the orbit "over".'
            self._context.cautions.append(GeoError(message, hint, NO_ACCESS))
            return
        first = f"the first from {iso(min(spans)[0])} to {iso(min(spans)[1])}"
        self._context.note(
            f"Computed passes at least {elevation}° above {site.name}: {len(spans):,}, {first}."
        )


def _sampled(times: earth.Array, points: earth.Array) -> dict[str, Any]:
    return {
        "epoch": iso(times[0]),
        "cartesian": orbits.packed_samples(times, points),
        "interpolationAlgorithm": "LAGRANGE",
        "interpolationDegree": 5,
    }


def _follower(draft: Draft, written_id: str, packet_id: str) -> Draft:
    """The same draft, for another member of the constellation that it refers to."""
    if packet_id in (written_id, draft.packet.get("id")):
        return draft
    return Draft(repointed(draft.packet, written_id, packet_id), draft.source, draft.slots, draft.row)


def _member(draft: Draft, written_id: str, packet_id: str, satellite: Satellite, many: bool) -> Draft:
    member = _follower(draft, written_id, packet_id)
    packet: Packet = member.packet | {"id": packet_id}
    if satellite.observed and (many or "name" not in packet):
        packet["name"] = satellite.name
    elif many:
        packet["name"] = f"{packet.get('name', written_id)} {satellite.name}"
    if many and isinstance(packet.get("label"), dict):
        packet["label"] = packet["label"] | {"text": packet["name"]}
    return Draft(packet, draft.source, draft.slots, draft.row)


def _with_path_times(packet: Packet, satellite: Satellite) -> Packet:
    """Left alone, a path would show every revolution of the clock at once."""
    path = packet.get("path")
    if not isinstance(path, dict) or "leadTime" in path or "trailTime" in path:
        return packet
    half = round(satellite.period / 2) * (2 if satellite.period > DAY / 4 else 1)
    return packet | {"path": path | {"leadTime": half, "trailTime": half}}


def _straightened(packet: Packet) -> Packet:
    """A link is a line of sight, where Cesium's default would bend it round the globe."""
    line = packet.get("polyline")
    is_link = (
        isinstance(line, dict)
        and isinstance(line.get("positions"), dict)
        and "references" in line["positions"]
    )
    return packet | {"polyline": {"arcType": "NONE"} | packet["polyline"]} if is_link else packet


def _switching(spans: list[tuple[float, float]], start: float, stop: float) -> list[dict[str, Any]]:
    """Outside its intervals `show` is true, so the gaps are spelt out too."""
    edges = [start, *(edge for span in spans for edge in span), stop]
    return [
        {"interval": interval(edges[index], edges[index + 1]), "boolean": index % 2 == 1}
        for index in range(len(edges) - 1)
        if edges[index] < edges[index + 1]
    ]
