"""What people call the columns that matter to us."""

import re
from collections.abc import Iterable

Words = frozenset[str]


def _words(text: str) -> Words:
    return frozenset(text.split())


LATITUDE = _words(
    "lat latitude lattitude latitud latitudine breite breitengrad breedtegraad широта 纬度 緯度 위도"
)
LONGITUDE = _words(
    "lon lng long longitude longtitude longitud longitudine länge laenge längengrad lengtegraad "
    "долгота 经度 経度 경도"
)
NORTHING = _words("y ycoord northing north")
EASTING = _words("x xcoord easting east")
HEIGHT = _words("alt altitude altitud elev elevation ele height z höhe")
LOCATION = _words(
    "wkt geom geometry shape coordinates coords coordinate location position point latlon latlng lonlat gps"
)
TIME = _words("time timestamp datetime date when epoch utc ts zeit datum zeitstempel fecha hora heure")
NAME = _words("name title label nom nombre")
ID = _words("id identifier mmsi imo icao24 callsign registration plate uuid")
MOVER = _words("track vehicle vessel ship aircraft flight device asset tag animal trip bus truck storm")

WORD = re.compile(r"[^\W_]+")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_in(column: str) -> list[str]:
    return WORD.findall(CAMEL.sub(" ", column[:200]).lower())


def named(columns: Iterable[str], words: Words) -> list[str]:
    """Columns whose whole name is one of `words` or, failing that, whose name includes one."""
    matches = [column for column in columns if not words.isdisjoint(words_in(column))]
    return [column for column in matches if len(words_in(column.partition("(")[0])) == 1] or matches
