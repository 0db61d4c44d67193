"""The document's clock: as it was written, or else made to fit what moves."""

from contextlib import suppress
from typing import Any

from codegen.constants import DAY
from codegen.geo.errors import GeoError, quote
from codegen.geo.results import Interval
from codegen.geo.spec import instant, interval, iso
from codegen.packets import Packet

#: A made-up clock plays through in about this many seconds, unless that would make a satellite a blur.
PLAY_SECONDS, SECONDS_PER_REVOLUTION = 60, 40
LONGEST_AVAILABILITY = 31 * DAY


class Timeline:
    def __init__(self, packets: list[Any]) -> None:
        first = packets[0] if packets and isinstance(packets[0], dict) else {}
        clock = first.get("clock") if first.get("id") == "document" else None
        self._clock = clock if isinstance(clock, dict) else {}
        self.is_given = "interval" in self._clock
        self._times: list[float] = []
        self._shortest_period = float("inf")
        self.is_used = False
        if not self.is_given:
            with suppress(GeoError):
                self._times.append(instant(self._clock.get("currentTime"), "currentTime"))
            for packet in packets:
                self._cover_written(packet if isinstance(packet, dict) else {})
        self.written_start = min(self._times, default=None)

    def _cover_written(self, packet: Packet) -> None:
        with suppress(GeoError):
            start, stop = parse_interval(packet.get("availability"))
            self._times += [start, stop] if stop - start < LONGEST_AVAILABILITY else []

    def bounds(self) -> tuple[float | None, float | None]:
        """The start and stop, as far as they are known yet."""
        if self.is_given:
            return parse_interval(self._clock["interval"])
        start, stop = min(self._times, default=None), max(self._times, default=None)
        return start, None if stop == start else stop

    def window(self) -> Interval:
        """The whole clock, for a value that is sampled across it."""
        start, stop = self.bounds()
        if start is None or stop is None:
            raise GeoError("The document has no clock, and no orbit to take one from.")
        return Interval(start, stop)

    def cover(self, *times: float, period: float = float("inf")) -> None:
        self._times += [min(times), max(times)]
        self._times = [min(self._times), max(self._times)]
        self._shortest_period = min(self._shortest_period, period)
        self.is_used = True

    def interval(self) -> str:
        return self._clock["interval"] if self.is_given else interval(*self._times)

    def completed(self, document: Any) -> Any:
        """The first packet, with a clock if it lacks one and something computed moves."""
        if (
            self.is_given
            or not self.is_used
            or not isinstance(document, dict)
            or document.get("id") != "document"
        ):
            return document
        start, stop = self._times
        pace = min((stop - start) / PLAY_SECONDS, self._shortest_period / SECONDS_PER_REVOLUTION)
        clock = {
            "interval": self.interval(),
            "currentTime": iso(start),
            "multiplier": max(1, int(float(f"{pace:.2g}"))),
            "range": "LOOP_STOP",
            "step": "SYSTEM_CLOCK_MULTIPLIER",
        }
        return document | {"clock": clock | self._clock}


def parse_interval(text: Any) -> tuple[float, float]:
    ends = text.split("/") if isinstance(text, str) else []
    if len(ends) == 2:
        start, stop = (instant(end, "Each end of the clock's interval") for end in ends)
        if start < stop:
            return start, stop
    raise GeoError(
        f"The clock's interval, {quote(text)}, is not a start and a later stop.", "Mend it, or omit it."
    )
