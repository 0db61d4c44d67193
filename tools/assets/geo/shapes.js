// Outlines in degrees: cutting them at the antimeridian, and telling a mainland from its far-off parts.
import clipping from "polygon-clipping";
import polylabel from "polylabel";

/** @typedef {import("polygon-clipping").Polygon} Polygon An outer ring, then its holes. */
/** @typedef {number[]} Box West, south, east and north. */

// A part belongs to the mainland if it is this near to it (degrees), or this large a share of it.
const NEAR = 2.7;
const LARGE = 0.3;
// Rounding in the source has flattened some islets into lines. In square degrees, about a hectare.
const SPECK = 1e-6;

/** @param {Box} box @returns {Polygon} */
export const boxPolygon = ([west, south, east, north]) => [
  [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
  ],
];

/** @param {number} longitude @param {number} origin The same meridian, within 180° of `origin`. */
const around = (longitude, origin) => longitude - 360 * Math.round((longitude - origin) / 360);

/** @param {number} degrees To about ten metres, which is finer than any of the outlines. */
export const round = (degrees) => Math.round(degrees * 1e4) / 1e4;

/**
 * Longitudes may pass ±180, so that west is always less than east.
 * @param {number[][]} points
 * @returns {Box}
 */
export function boxOf(points, origin = points[0][0]) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [longitude, y] of points) {
    const x = around(longitude, origin);
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y));
  }
  return box;
}

/** @param {Box} box */
export const centreOf = ([west, south, east, north]) => [around((west + east) / 2, 0), (south + north) / 2];

/** @param {Box} box As Cesium takes it: west exceeds east across the antimeridian. */
export const rectangleOf = (box) =>
  box.map((value) => round(Math.abs(value) > 180 ? around(value, 0) : value));

/** @param {Box} a @param {Box} b The distance between them, in degrees of latitude. */
export function gap(a, b) {
  const [[ax, ay], [bx, by]] = [centreOf(a), centreOf(b)];
  const across = Math.abs(around(ax - bx, 0)) - (a[2] - a[0] + b[2] - b[0]) / 2;
  const along = Math.abs(ay - by) - (a[3] - a[1] + b[3] - b[1]) / 2;
  return Math.hypot(Math.max(across, 0) * Math.cos((ay * Math.PI) / 180), Math.max(along, 0));
}

/** @param {Polygon} polygon */
function areaOf([ring]) {
  const twice = ring.slice(1).reduce((sum, [x, y], i) => sum + (x - ring[i][0]) * (y + ring[i][1]), 0);
  return Math.abs(twice / 2) * Math.cos((centreOf(boxOf(ring))[1] * Math.PI) / 180);
}

/**
 * Cesium leaves a hole in a polygon that is draped over the pole, but not in wedges that meet there.
 * @param {import("polygon-clipping").Ring} coast It starts and ends on the antimeridian.
 */
function quartersOfCap(coast) {
  const inner = coast.filter(([x]) => Math.abs(x) < 180);
  const [first, last] = [inner[0][0], inner[inner.length - 1][0]].map((x) => 180 * Math.sign(x));
  const seam = coast[0][1];
  /** @type {Polygon} */
  const cap = [[[first, -90], [first, seam], ...inner, [last, seam], [last, -90]]];
  return [-180, -90, 0, 90].flatMap((west) =>
    clipping.intersection(cap, boxPolygon([west, -90, west + 90, 0])),
  );
}

/** @param {Polygon} polygon @returns {Polygon[]} Its pieces on either side of the antimeridian. */
export function cutAtAntimeridian(polygon) {
  // The source draws Antarctica as a tiny ring round the pole with the coast as its hole.
  if (polygon[0].every(([, y]) => y < -89.9)) return quartersOfCap(polygon[1]);
  if (!polygon[0].some(([x], i, ring) => i && Math.abs(x - ring[i - 1][0]) > 180)) return [polygon];
  const world = boxPolygon([-180, -90, 180, 90]);
  return [180, -180].flatMap((origin) =>
    clipping.intersection(
      polygon.map((ring) => ring.map(([x, y]) => /** @type {[number, number]} */ ([around(x, origin), y]))),
      world,
    ),
  );
}

/**
 * An area's parts, largest first, with a point well inside the largest and the box round the mainland.
 * @param {Polygon[]} polygons
 */
export function survey(polygons) {
  const parts = polygons
    .map((rings) => ({ rings, area: areaOf(rings), box: boxOf(rings[0]) }))
    .filter((part) => part.area > SPECK)
    .sort((a, b) => b.area - a.area);
  const mainland = new Set(parts.filter((part) => part.area >= LARGE * parts[0].area));
  for (const reached of mainland) {
    for (const part of parts) if (gap(reached.box, part.box) < NEAR) mainland.add(part);
  }
  const centre = polylabel(parts[0].rings, Math.sqrt(parts[0].area) / 100);
  return {
    centre,
    box: boxOf(
      [...mainland].flatMap((part) => part.rings[0]),
      centre[0],
    ),
    parts: parts.map((part) => ({ ...part, outlying: !mainland.has(part) })),
  };
}
