// An entity and its graphics, evaluated across the clock.
import { Cartesian3, ReferenceFrame } from "cesium";
import { buildGeometry } from "./geometry.js";
import { givenNames, hasNaN, heightRange, messageOf } from "./values.js";

/**
 * @typedef {import("cesium").JulianDate} JulianDate
 * @typedef {import("cesium").Entity} Entity
 * @typedef {Record<string, any>} Values a graphic's values at one time, under their CZML names
 */

/**
 * @param {Entity} entity
 * @param {any} graphic
 * @param {string[]} names
 * @param {JulianDate} time
 * @returns {Values}
 */
function valuesAt(entity, graphic, names, time) {
  const values = Object.fromEntries(names.map((name) => [name, graphic[name].getValue(time)]));
  const positions = values.hierarchy?.positions ?? values.positions;
  return {
    ...values,
    position: entity.position?.getValue(time),
    gltf: values.uri,
    positions: positions?.length >= (values.hierarchy ? 3 : 2) ? positions : undefined,
  };
}

/** How far a solid reaches from its centre. @param {Values} values */
function reachOf({ radii, dimensions, length = 0 }) {
  const sides = radii ?? dimensions;
  return sides ? Cartesian3.maximumComponent(sides) : length;
}

/**
 * @param {Entity} entity
 * @param {string} name
 * @param {string[]} needs
 * @param {JulianDate[]} times at which the entity is available
 */
function describeGraphic(entity, name, needs, times) {
  const graphic = /** @type {any} */ (entity)[name];
  const given = givenNames(graphic);
  const facts = { given, lacking: [""], hidden: false, notANumber: "", error: "", empty: false, reach: 0 };
  let range = heightRange([]);
  try {
    const fixed = given.every((key) => graphic[key].isConstant);
    const still = fixed && !(needs.includes("position") && entity.position?.isConstant === false);
    const states = (still ? times.slice(0, 1) : times).map((time) => valuesAt(entity, graphic, given, time));
    const complete = states.filter((values) => needs.every((key) => values[key] !== undefined));
    const shown = complete.filter((values) => values.show !== false);
    const absent = needs.filter((key) => states.some((values) => values[key] === undefined));
    facts.lacking = complete.length ? [] : absent;
    facts.hidden = complete.length > 0 && !shown.length && !graphic.show.isConstant;
    if (shown.length) range = heightRange(shown[0].positions ?? []);
    for (const values of fixed ? shown.slice(0, 1) : shown) {
      facts.notANumber ||= given.find((key) => hasNaN(values[key])) ?? "";
      facts.reach = Math.max(facts.reach, reachOf(values));
      const drawn = buildGeometry(name, values, values === shown[0]);
      facts.empty = fixed && !drawn;
    }
  } catch (error) {
    facts.error = messageOf(error);
  }
  return { ...facts, ...range };
}

/**
 * @param {Entity} entity
 * @param {Record<string, string[]>} needs
 * @param {{ all: JulianDate[], samples: JulianDate[], between: JulianDate[] }} times
 */
export function describeEntity(entity, needs, times) {
  const { position } = entity;
  /** @param {JulianDate[]} moments */
  const positionsAt = (moments) => moments.flatMap((time) => position?.getValue(time) ?? []);
  const available = times.all.filter((time) => entity.isAvailable(time));
  const graphics = Object.entries(needs)
    .filter(([name]) => /** @type {any} */ (entity)[name])
    .map(([name, keys]) => /** @type {const} */ ([name, describeGraphic(entity, name, keys, available)]));
  const facts = {
    graphics: Object.fromEntries(graphics),
    reach: Math.max(0, ...graphics.map(([, graphic]) => graphic.reach)),
    bounded: entity.availability !== undefined,
  };
  try {
    const moves = !position?.isConstant || position.referenceFrame === ReferenceFrame.INERTIAL;
    const unsampled = moves ? available : available.slice(0, 1);
    const placed = positionsAt(times.samples.length ? times.samples : unsampled);
    const between = positionsAt(times.between.filter((time) => entity.isAvailable(time)));
    const error = hasNaN([placed, between]) ? "it is not a finite number." : "";
    return { ...facts, moves, error, lowest: heightRange(placed).lowest, dip: heightRange(between).lowest };
  } catch (error) {
    return { ...facts, error: messageOf(error) };
  }
}
