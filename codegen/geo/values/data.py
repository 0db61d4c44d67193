"""`geo.data`: a dataset's rows, with their geometry. A document repeats a packet with "$each" instead."""

from typing import Any

from codegen.geo.results import Feature, Result
from codegen.geo.rows.styles import DATA, StyledRows
from codegen.geo.shapes import label_point, shapes_of
from codegen.geo.value import Call, Value

TYPESCRIPT = """
/** The file's own columns, and its geometry ready for Cesium. */
interface GeoRow {
  [column: string]: any;
  /** In degrees. */
  longitude: number;
  /** In degrees. */
  latitude: number;
  position: import("cesium").Cartesian3;
  lines: import("cesium").Cartesian3[][];
  polygons: import("cesium").PolygonHierarchy[];
}

interface geo {
  data(file: string, options?: GeoDataOptions): Promise<GeoRow[]>;
}
"""


def compute(call: Call) -> Result:
    chosen = StyledRows(call)
    shapes = shapes_of(chosen.dataset.geometries[chosen.rows])
    call.context.spend(numbers=sum(len(ring) for each in shapes for shape in each for ring in shape.rings))
    # If any row has lines or polygons, every row has both lists, so that a script can loop over them.
    has_parts = any(shape.kind != "point" for each in shapes for shape in each)
    lists: dict[str, Any] = {"lines": [], "polygons": []} if has_parts else {}
    features = [
        Feature(
            position=label_point(parts) if parts else None, shapes=parts, details=chosen.record(row) | lists
        )
        for row, parts in zip(chosen.rows, shapes, strict=True)
    ]
    return Result(features, is_list=True, legends=chosen.legends)


VALUE = Value("data", compute, DATA, typescript=TYPESCRIPT, stage=6)
