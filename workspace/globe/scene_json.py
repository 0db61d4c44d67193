"""The scene inside an exported page. A worker writes it, since its layers may be very large."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import orjson

from codegen import workers

#: How a string that names a bundled asset begins.
BUNDLED_ASSETS = [f"{quote}{dot}Assets/" for quote in "\"'`" for dot in ("", "./")]
BYTES_PER_SECOND = 10_000_000


@dataclass(frozen=True)
class Stored:
    """Stands for a source, or for an answer's JSON, by its content's hash."""

    key: str

    def read(self) -> bytes:
        data = workers.fetch(self.key)
        workers.expect(len(data) / BYTES_PER_SECOND)
        return data


class GeoAnswer(TypedDict):
    function: str
    args: list[Any]
    answer: Any


class ExportedLayer(TypedDict):
    name: str
    kind: str
    source: str | Stored
    opacity: float
    #: Its scenario time, in ISO 8601.
    now: str
    #: The answers that its script was given.
    geo: list[GeoAnswer]


def scene_json(layers: Sequence[ExportedLayer], view: Mapping[str, Any], cesium: str) -> bytes:
    """The scene as JSON. Every "<" is escaped, so that nothing in it can end its script element."""
    scene = {
        "layers": [{**layer, "source": _source(layer["source"], cesium)} for layer in layers],
        "view": view,
    }
    return orjson.dumps(scene, default=lambda answer: orjson.Fragment(answer.read())).replace(
        b"<", b"\\u003c"
    )


def _source(given: str | Stored, cesium: str) -> str:
    source = given if isinstance(given, str) else given.read().decode()
    for start in BUNDLED_ASSETS:
        source = source.replace(start, f"{start[0]}{cesium}Assets/")
    return source
