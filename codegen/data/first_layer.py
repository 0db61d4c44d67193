"""The layer that shows a file before anyone has said how it should look."""

from typing import Any

import shapely

from codegen.data.column_names import NAME, named
from codegen.data.dataset import Dataset

AMBER = {"rgba": [255, 176, 32, 255]}
PALE_AMBER = {"rgba": [255, 176, 32, 110]}
DARK = {"rgba": [20, 24, 32, 255]}
# Beyond these, labels hide the map, and trails take longer to draw than a frame lasts.
MAX_LABELS = 50
MAX_ORBIT_TRAILS = 50
ORBIT_TRAIL_SECONDS = 2700


def first_layer(dataset: Dataset) -> list[Any] | None:
    """CZML, or None if the dataset has no obvious geometry."""
    if dataset.packets:
        return dataset.packets
    orbits = dataset.format == "TLE"
    if not orbits and not shapely.is_geometry(dataset.geometries).any():
        return None
    columns = dataset.columns

    def colour(column: str, default: Any) -> Any:
        """The row's own colour, if the file has this column of the simplestyle convention."""
        return {"$column": column, "default": default} if column in columns else default

    line = {"width": 2, "material": {"solidColor": {"color": colour("stroke", AMBER)}}}
    point = {"pixelSize": 8, "color": colour("marker-color", AMBER), "outlineColor": DARK, "outlineWidth": 1}
    packet: dict[str, Any] = {"id": "rows", "$each": dataset.name, "properties": "$row", "point": point}
    if not orbits:
        fill = {"material": {"solidColor": {"color": colour("fill", PALE_AMBER)}}}
        packet |= {"path": line, "polyline": line, "polygon": {**fill, "height": 0, "outline": True}}
    elif len(dataset) <= MAX_ORBIT_TRAILS:
        packet["path"] = {**line, "leadTime": ORBIT_TRAIL_SECONDS, "trailTime": ORBIT_TRAIL_SECONDS}
    if title := next(iter(named(columns, NAME)), dataset.id_column):
        packet["name"] = {"$column": title}
        if len(set(dataset.cells(dataset.id_column or title))) <= MAX_LABELS:
            packet["label"] = {
                "text": packet["name"],
                "font": "13px sans-serif",
                "showBackground": True,
                "verticalOrigin": "BOTTOM",
                "pixelOffset": {"cartesian2": [0, -10]},
            }
    return [{"id": "document", "name": dataset.name, "version": "1.0"}, packet]
