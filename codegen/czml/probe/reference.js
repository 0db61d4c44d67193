// Where a reference leads.
import { ReferenceProperty, Resource } from "cesium";
import { givenNames, isProperty } from "./values.js";

/** @param {any} value */
function kindOf(value) {
  if (value instanceof Resource) return "string";
  // The bundler puts an underscore before the name of a class that refers to itself.
  return typeof value === "object" ? (value?.constructor?.name ?? "object").replace(/^_/, "") : typeof value;
}

/**
 * @param {import("cesium").EntityCollection} entities
 * @param {string} text
 * @param {import("cesium").JulianDate[]} times
 */
export function describeReference(entities, text, times) {
  const facts = { depth: 0, keys: [""], property: false, cycle: false, constant: false, yields: "" };
  try {
    const { targetId, targetPropertyNames } = ReferenceProperty.fromString(entities, text);
    /** @type {any} */
    let target = entities.getById(targetId) ?? {};
    for (const name of targetPropertyNames) {
      if (target[name] == null) break;
      target = target[name];
      facts.depth += 1;
    }
    facts.keys = givenNames(target);
    facts.property = facts.depth === targetPropertyNames.length && isProperty(target);
    if (!facts.property) return facts;
    facts.constant = target.isConstant;
    for (const time of times) {
      const value = target.getValue(time);
      if (value !== undefined) return { ...facts, yields: kindOf(value) };
    }
  } catch (error) {
    // Any other error belongs to the property referred to, and is reported there.
    if (!(error instanceof RangeError)) return null;
    facts.cycle = true;
  }
  return facts;
}
