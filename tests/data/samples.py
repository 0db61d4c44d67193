"""One small file of each format."""

import io
import json
import zipfile

import openpyxl
from shapely.geometry import mapping

from codegen.data import read_file

RING = [[0, 0], [4, 0], [4, 4], [0, 0]]
GEOJSON = {
    "type": "FeatureCollection",
    "features": [
        {
            "id": 1,
            "properties": {"name": "Pier", "size": "12", "tags": ["a"]},
            "geometry": {"type": "Point", "coordinates": [1, 2, 3]},
        },
        {
            "properties": {"fill": "#ff0000"},
            "geometry": {"type": "MultiPolygon", "coordinates": [[RING], [[[9, 9], [9, 9]]]]},
        },
        {"properties": None, "geometry": {"type": "LineString", "coordinates": RING[:2]}},
        {"properties": {"name": "Nowhere"}, "geometry": None},
    ],
}
TOPOJSON = {
    "type": "Topology",
    "transform": {"scale": [0.5, 2], "translate": [10, 20]},
    "arcs": [[[0, 0], [2, 0], [0, 1]], [[0, 0], [0, 1], [2, 0]]],
    "objects": {
        "plots": {
            "type": "GeometryCollection",
            "geometries": [
                {"type": "Polygon", "arcs": [[0, -2]], "properties": {"name": "Plot"}},
                {"type": "Point", "coordinates": [4, 1]},
                {"type": "LineString", "arcs": [7]},
            ],
        }
    },
}
KML = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>
<Style id="blue"><PolyStyle><color>80ff0000</color></PolyStyle></Style>
<StyleMap id="both"><Pair><key>normal</key><styleUrl>#blue</styleUrl></Pair></StyleMap>
<Folder><name>Site</name><Placemark><name>Yard</name><styleUrl>#both</styleUrl>
  <ExtendedData><Data name="area"><value>8.5</value></Data></ExtendedData>
  <Polygon><outerBoundaryIs><LinearRing><coordinates>0,0,9 4, 0,9
    4,4,9 0,0,9</coordinates></LinearRing></outerBoundaryIs>
  <innerBoundaryIs><LinearRing><coordinates>2,1 3,1 3,2</coordinates></LinearRing></innerBoundaryIs></Polygon>
</Placemark></Folder>
<Placemark><MultiGeometry><Point><altitudeMode>absolute</altitudeMode><coordinates>1,2,30</coordinates></Point>
  <LineString><coordinates>0,0 4,0</coordinates></LineString></MultiGeometry></Placemark>
<Placemark><name>Van</name><gx:Track><when>2026-05-04T12:00:00Z</when><when>2026-05-04T12:10:00Z</when>
  <gx:coord>5 6 7</gx:coord><gx:coord>5.01 6 7</gx:coord></gx:Track></Placemark>
<GroundOverlay><name>Scan</name></GroundOverlay>
</Document></kml>"""
GPX = """<gpx xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="2" lon="1"><name>Hut</name><ele>30</ele></wpt><wpt lat="x" lon="1"/>
<rte><name>Plan</name><rtept lat="0" lon="0"/><rtept lat="0" lon="4"/></rte>
<trk><name>Walk</name><trkseg>
  <trkpt lat="6" lon="5"><time>2026-05-04T12:00:00Z</time><extensions><x><hr>90</hr></x></extensions></trkpt>
  <trkpt lat="6" lon="5.01"><time>2026-05-04T14:10:00+02:00</time></trkpt></trkseg></trk>
</gpx>"""
TLE = """ISS (ZARYA)
1 25544U 98067A   08264.51782528 -.00002182  00000-0 -11606-4 0  2927
2 25544  51.6416 247.4627 0006703 130.5360 325.0288 15.72125391563537
BROKEN
1 25544U 98067A   08264.51782528 -.00002182  00000-0 -11606-4 0  2920
2 25544  51.6416 247.4627 0006703 130.5360 325.0288 15.72125391563537
"""
CZML = [
    {"id": "document", "version": "1.0"},
    {"id": "a", "name": "Pier", "position": {"cartographicDegrees": [1, 2, 3]}, "point": {}},
]
CSV = "id,lat,lon,time\nA,1,2.01,2026-05-04T13:00Z\nB,5,5,2026-05-04T12:00Z\nA,1,2,2026-05-04T12:00Z\n"


def read(content, name="a.csv", **choices):
    return read_file(name, content.encode() if isinstance(content, str) else content, choices)


def geojson_of(dataset):
    return [json.loads(json.dumps(mapping(each))) if each else None for each in dataset.geometries]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


LINK = "<kml><NetworkLink><Link><href>files/main.kml</href></Link></NetworkLink></kml>"
FILES = {
    "CSV": CSV.encode(),
    "GeoJSON": json.dumps(GEOJSON).encode(),
    "TopoJSON": json.dumps(TOPOJSON).encode(),
    "KML": KML.encode(),
    "KMZ": zipped({"doc.kml": LINK, "files/main.kml": KML, "files/icon.png": b"\x89PNG"}),
    "GPX": GPX.encode(),
    "TLE": TLE.encode(),
    "CZML": json.dumps(CZML).encode(),
}
