"""What an unknown key probably stood for: habits from Cesium's JavaScript API, GeoJSON, KML and CSS."""

from collections.abc import Collection

from codegen.czml.document import Path
from codegen.czml.vocabulary.json_schema import SAMPLING
from codegen.czml.vocabulary.packet import GRAPHICS, LINES, PACKET, SURFACES
from codegen.czml.wording import listing, nearest, show

#: Each real key, and the words that are written for it.
SYNONYMS = {
    "gltf": "uri url glb src model",
    "uri": "url src gltf",
    "image": "uri url src icon",
    "positions": "hierarchy coordinates points vertices position",
    "position": "positions coordinates location cartographicDegrees cartesian",
    "coordinates": "positions bounds extent wsen wsenDegrees",
    "pixelSize": "size radius width scale",
    "fillColor": "color textColor",
    "outlineColor": "strokeColor stroke borderColor",
    "outlineWidth": "strokeWidth borderWidth",
    "width": "lineWidth strokeWidth thickness",
    "length": "height",
    "dimensions": "size",
    "radii": "radius",
    "font": "fontSize fontFamily",
    "text": "label name content",
    "show": "visible",
    "multiplier": "speed rate",
    "range": "clockRange loop",
    "step": "clockStep",
    "interval": "start stop end startTime stopTime endTime availability",
    "availability": "interval time",
    "array": "number numbers values",
    "ellipse": "circle disc",
    "ellipsoid": "sphere dome",
    "cylinder": "cone",
    "polyline": "line arrow",
    "billboard": "icon marker image pin",
    "label": "text",
    "path": "trail track",
}
TURN = 'Use {"velocityReference": "#position"} to face the way of travel, or a unitQuaternion [x, y, z, w].'
#: The mistakes that a rename would not mend: the wrong words, a real key of the same object, and a hint.
REWRITES = (
    (
        "color fillColor",
        "material",
        'Write "material": {"solidColor": {"color": {"rgba": [255, 0, 0, 255]}}}.',
    ),
    ("color rgba rgbaf", "solidColor", 'Write {"solidColor": {"color": {"rgba": [255, 0, 0, 255]}}}.'),
    ("rgba rgbaf", "color", 'Write "color": {"rgba": [255, 0, 0, 255]}.'),
    (" ".join(LINES), "solidColor", f"Only polylines and paths take it; surfaces take {listing(SURFACES)}."),
    ("radius", "semiMajorAxis", "Give semiMajorAxis and semiMinorAxis; for a circle they are equal."),
    ("radius", "topRadius", "Give topRadius and bottomRadius."),
    ("headingPitchRoll heading pitch roll hpr", "unitQuaternion", TURN),
    ("opacity alpha", "show", "Opacity is the fourth number of a colour's rgba."),
    (
        "height extrudedHeight",
        "maximumHeights",
        'Write "maximumHeights": {"array": [one for each position]}.',
    ),
    ("clampToGround", "heightReference", 'Write "heightReference": "CLAMP_TO_GROUND".'),
    ("heightReference", "clampToGround", 'Write "clampToGround": true.'),
    (
        "epoch",
        "boolean",
        'It cannot be sampled. List intervals: [{"interval": "START/STOP", "boolean": true}].',
    ),
    (
        "epoch",
        "string",
        'It cannot be sampled. List intervals: [{"interval": "START/STOP", "string": "text"}].',
    ),
    (
        "epoch",
        "references",
        "Positions in a list cannot be sampled: refer to packets that move, or use a path.",
    ),
    ("reference", "references", 'Write "references": ["a#position", "b#position"], one for each item.'),
)
ALSO_NEEDED = {"semiMajorAxis": "semiMinorAxis", "topRadius": "bottomRadius"}


def advice(key: str, path: Path, absent: Collection[str], known: Collection[str]) -> tuple[list[Path], str]:
    """The places that the author probably meant, and a hint. Both are empty if there is no good guess."""
    for words, real, hint in REWRITES:
        if key in words.split() and real in known:
            return [(*path, real), (*path, ALSO_NEEDED.get(real, real))], hint
    meant = next((real for real in absent if key in SYNONYMS.get(real, "").split()), None)
    if key == "center":
        return [(path[0], "position")], "The centre of a shape is its packet's position."
    if meant is None and len(path) == 1 and key in SAMPLING:
        return [(*path, "position")], f"{key} belongs inside the sampled property, beside its samples."
    if meant is None and len(path) > 1 and key in PACKET.fields and key not in ("id", "name"):
        return [(path[0], key)], f"{key} belongs on the packet itself, beside {path[1]}."
    if meant is None and len(path) == 1 and (owners := [g for g in GRAPHICS if key in GRAPHICS[g].fields]):
        return [
            (*path, owner, key) for owner in owners
        ], f"{key} belongs inside a graphic: {listing(owners)}."
    if meant := meant or nearest(key, absent):
        return [(*path, meant)], f"Did you mean {show(meant)}?"
    if len(path) == 1:
        return [], f'Your own data goes under "properties". The graphics are {listing(GRAPHICS)}.'
    return [], ""
