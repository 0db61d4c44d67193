// Small questions about the values that Cesium evaluates.
import { Cartesian3, Ellipsoid } from "cesium";
import { storedNames } from "../../../static/globe/cesium-internals.js";

/** @param {unknown} error */
export function messageOf(error) {
  return String(/** @type {Error} */ (error)?.message ?? error).split("\n")[0];
}

/**
 * The names under which a graphic, a material or an entity has a value.
 * @param {any} holder
 * @returns {string[]}
 */
export function givenNames(holder) {
  if (typeof holder !== "object") return [];
  return storedNames(holder).filter((name) => isProperty(holder[name]) || isGraphic(holder[name]));
}

/** @param {any} value */
export const isProperty = (value) => typeof value?.getValue === "function";

/** @param {any} value */
const isGraphic = (value) => typeof value?.merge === "function" && !value.entityCollection;

/**
 * @param {any} value
 * @returns {boolean}
 */
export function hasNaN(value) {
  if (typeof value === "number") return !Number.isFinite(value);
  if (Array.isArray(value)) return value.some(hasNaN);
  return value instanceof Cartesian3 && !Number.isFinite(value.x + value.y + value.z);
}

/**
 * Metres above the ellipsoid, along the line from its centre. Unlike geodetic height, it always exists.
 * @param {Cartesian3} position
 */
export function heightOf(position) {
  const distance = Cartesian3.magnitude(position);
  if (!distance) return -Ellipsoid.default.maximumRadius;
  const scaled = Ellipsoid.default.transformPositionToScaledSpace(position, new Cartesian3());
  return distance - distance / Cartesian3.magnitude(scaled);
}

/**
 * @param {Cartesian3[]} positions
 * @returns {{ lowest: number | null, highest: number | null }}
 */
export function heightRange(positions) {
  const heights = positions.map(heightOf);
  if (!heights.length) return { lowest: null, highest: null };
  const lowest = heights.reduce((a, b) => Math.min(a, b));
  return { lowest, highest: heights.reduce((a, b) => Math.max(a, b)) };
}
