"""Small outputs for a scripted model to give."""

import json

POINT = """viewer.entities.add({
  name: "Eiffel Tower",
  position: Cesium.Cartesian3.fromDegrees(2.2945, 48.8584),
  point: { pixelSize: 14, color: Cesium.Color.RED },
});"""
BLUE_POINT = POINT.replace("RED", "BLUE")
BANNED = 'fetch("data:,");\neval("1");'

PACKETS = [
    {"id": "document", "version": "1.0"},
    {"id": "tower", "position": {"cartographicDegrees": [2.2945, 48.8584, 0]}, "point": {"pixelSize": 14}},
]
DOCUMENT = json.dumps({"description": "A point in Paris.", "czml": PACKETS})
