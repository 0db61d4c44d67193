// How entities depend on the clock.
import { sample } from "./collections.js";

/** @import { Entity, JulianDate } from "cesium" */

/**
 * Whether an entity exists only at certain times, since it has an availability or a track.
 * @param {Entity} entity
 */
export function isTimed({ availability, position }) {
  const isCallback =
    position instanceof Cesium.CallbackProperty || position instanceof Cesium.CallbackPositionProperty;
  return Boolean(availability) || (position?.isConstant === false && !isCallback);
}

/**
 * Whether anything about an entity changes as the clock runs.
 * @param {Entity} entity
 */
export function variesWithTime(entity) {
  const varies = (/** @type {any} */ value) => value?.isConstant === false;
  const parts = entity.propertyNames.map((name) => Reflect.get(entity, name)).filter(Boolean);
  return Boolean(entity.availability) || parts.some((part) => varies(part) || Object.values(part).some(varies));
}

/**
 * Whether there are timed entities, and none of them exists at `time`.
 * @param {Entity[]} entities
 * @param {JulianDate} time
 */
export function isBlankAt(entities, time) {
  const timed = sample(entities.filter(isTimed));
  const exists = (/** @type {Entity} */ entity) =>
    entity.isAvailable(time) && (!entity.position || entity.position.getValue(time));
  return timed.length > 0 && !timed.some(exists);
}

/**
 * Whether a saved clock was left running until it had passed all that the scene shows. Nobody chose such a time,
 * so it is not restored.
 * @param {{ time?: string | null, playing?: boolean | null }} saved
 * @param {Entity[]} entities
 */
export function hasRunOut({ time, playing }, entities) {
  return Boolean(playing && time && isBlankAt(entities, Cesium.JulianDate.fromIso8601(time)));
}
