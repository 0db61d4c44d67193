// Builds a graphic's geometry as Cesium's updaters do, where an error would stop the render loop.
import * as Cesium from "cesium";

/** @typedef {import("./entity.js").Values} Values */

const MILLIMETRE = 0.001;
const MAX_MESHED_POSITIONS = 500;

/** @type {Record<string, (values: any) => object>} */
const GEOMETRIES = {
  box: (values) => Cesium.BoxGeometry.fromDimensions(values),
  corridor: (values) => new Cesium.CorridorGeometry(values),
  cylinder: (values) => new Cesium.CylinderGeometry(values),
  ellipse: (values) => new Cesium.EllipseGeometry({ ...values, center: values.position }),
  ellipsoid: (values) => new Cesium.EllipsoidGeometry(values),
  polygon(values) {
    const options = { ...values, polygonHierarchy: values.hierarchy };
    if (!values.perPositionHeight) return new Cesium.PolygonGeometry(options);
    return values.extrudedHeight === undefined
      ? new Cesium.CoplanarPolygonGeometry(options)
      : new Cesium.PolygonGeometry({ ...options, height: undefined });
  },
  polyline(values) {
    // Meshing a draped line needs terrain heights. It follows the same arcs as a plain one.
    if (values.clampToGround) new Cesium.GroundPolylineGeometry(values);
    return new Cesium.PolylineGeometry(values);
  },
  polylineVolume: ({ positions, shape, ...values }) =>
    new Cesium.PolylineVolumeGeometry({ ...values, polylinePositions: positions, shapePositions: shape }),
  rectangle: (values) => new Cesium.RectangleGeometry({ ...values, rectangle: values.coordinates }),
  wall: (values) => new Cesium.WallGeometry(values),
};

/**
 * Throws what Cesium would throw. Returns false if the mesh turns out empty.
 * @param {string} name
 * @param {Values} values
 * @param {boolean} mesh whether to go on to the costly step, which only lists of positions can fail
 */
export function buildGeometry(name, values, mesh) {
  const build = GEOMETRIES[name];
  if (!build) return true;
  const { positions } = values;
  if (positions && Cesium.BoundingSphere.fromPoints(positions).radius < MILLIMETRE) return false;
  if (!mesh || !positions || positions.length > MAX_MESHED_POSITIONS) return Boolean(build(values));
  // A coarse mesh fails in the same ways as a fine one.
  const geometry = build({ ...values, granularity: 0.2, vertexFormat: Cesium.VertexFormat.POSITION_ONLY });
  return /** @type {any} */ (geometry.constructor).createGeometry(geometry) !== undefined;
}
