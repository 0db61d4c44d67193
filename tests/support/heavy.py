"""Inputs that are large, and within the limits."""

import json

HEADER = {"id": "document", "version": "1.0"}


def orbits(satellites=300, days=1, **options):
    """A few lines that expand to megabytes."""
    orbit = {"altitude": 550_000, "inclination": 53, "start": "2030-01-01T00:00:00Z", **options}
    orbit |= {"duration": days * 86_400} | ({"walker": f"{satellites}/10/1"} if satellites > 1 else {})
    return json.dumps([HEADER, {"id": "sat", "position": {"$orbit": orbit}, "point": {}}])


def tracks(megabytes, seed=0):
    """Plain CZML, whose digits compress as badly as real ones."""
    packets = [HEADER]
    for n in range(round(megabytes * 28)):
        places = [(n * 7.1 + seed + i * 0.01371) % 170 for i in range(1000)]
        samples = [
            v for i, x in enumerate(places) for v in (i * 10, round(x, 7), round(x / 2.3, 7), 1000 + i)
        ]
        position = {"epoch": "2030-01-01T00:00:00Z", "cartographicDegrees": samples}
        packets.append({"id": f"t{n}", "position": position, "point": {}})
    return json.dumps(packets)


def table(rows, width=0, seed=0):
    """`width` is the number of further columns."""
    header = ",".join(["name", "lat", "lon", *(f"c{n}" for n in range(width))])
    cells = (
        [f"s{seed}-{n}", n * 0.0137 % 170 - 85, n * 0.0391 % 358 - 179, *(n * (7 + c) for c in range(width))]
        for n in range(rows)
    )
    return "\n".join([header, *(",".join(map(str, row)) for row in cells)])


def line(vertices):
    path = [[n * 170 / vertices, 10 + n % 7 * 0.001] for n in range(vertices)]
    return json.dumps({"type": "Feature", "geometry": {"type": "LineString", "coordinates": path}})


def script(characters):
    statement = "Cesium.Cartesian3.fromDegrees(2, 1).x;\n"
    return statement * (characters // len(statement))
