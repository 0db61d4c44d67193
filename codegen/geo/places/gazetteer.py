"""Searches the sorted files that tools/assets/steps/geo.js builds, without reading them into memory."""

import json
import mmap
import re
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

from codegen.constants import VENDOR
from codegen.geo.places.place import Place
from codegen.geo.places.spelling import normal

FOLDER = VENDOR / "geo"
ENTRY = re.compile(rb"\t(.)(\w+)\n")
WAYS = {b"n": "name", b"o": "other", b"c": "code"}
PROMINENT_BYTES = 250_000


class Hit(NamedTuple):
    place: Place
    #: What matched: its "name", an "other" name or a "code".
    way: str


class Part(NamedTuple):
    """One polygon of an outline. Rings are flat longitudes and latitudes: the outer one, then holes."""

    rings: list[list[float]]
    outlying: bool


@lru_cache(maxsize=256)
def named(key: str) -> list[Hit]:
    """The places filed under a normal name."""
    return [Hit(_place(offset), way) for way, offset in _entries(f"{key}\t")]


def starting(prefix: str, limit: int) -> list[Place]:
    """The most prominent places with a name that starts so, their own names before other ones."""
    ranked = sorted((way != "name", offset) for way, offset in _entries(prefix) if way != "code")
    return [_place(offset) for offset in list(dict.fromkeys(offset for _, offset in ranked))[:limit]]


@cache
def prominent_names() -> dict[str, str]:
    """The few thousand best-known names, by their normal spelling."""
    lines = _file("places.tsv")[:PROMINENT_BYTES].splitlines()[:-1]
    return {normal(name): name for name in (line.partition(b"\t")[0].decode() for line in lines)}


@cache
def area_names() -> dict[str, str]:
    """The name of each country and region, by its code."""
    return json.loads((FOLDER / "areas.json").read_bytes())


def outline(key: str) -> list[Part]:
    """An area's parts, largest first."""
    return [Part(**part) for part in json.loads((FOLDER / "outlines" / f"{key}.json").read_bytes())]


@cache
def _file(name: str) -> mmap.mmap:
    with (FOLDER / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _line(file: mmap.mmap, offset: int) -> bytes:
    return file[file.rfind(b"\n", 0, offset) + 1 : file.find(b"\n", offset)]


def _entries(prefix: str) -> list[tuple[str, int]]:
    names, first = _file("names.tsv"), prefix.encode()
    start, stop = (
        bisect_left(range(len(names)), bound, key=lambda offset: _line(names, offset))
        for bound in (first, first + b"\xff")
    )
    return [(WAYS[way], int(offset, 36)) for way, offset in ENTRY.findall(names, start, stop)]


def _place(offset: int) -> Place:
    fields = _line(_file("places.tsv"), offset).decode().split("\t")
    name, kind, longitude, latitude, prominence, country, region, box, key = fields
    within = {"city": (region, country), "region": (country,)}.get(kind, ())
    label = [name, *(area_names().get(code, "") for code in within)]
    if kind == "city" and label[1] == name:
        del label[1]
    return Place(
        name,
        kind,
        float(longitude),
        float(latitude),
        rectangle=tuple(map(float, box.split(","))) if box else None,
        label=", ".join(filter(None, label)),
        prominence=float(prominence),
        country=country,
        region=region,
        outline=key,
    )
