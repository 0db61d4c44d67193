// Outlines of countries and continents (Natural Earth) and of US states (US Census Bureau).
import { readFileSync } from "node:fs";
import { countries } from "countries-list";
import iso from "i18n-iso-countries";
import clipping from "polygon-clipping";
import { feature, merge } from "topojson-client";
import { boxOf, boxPolygon, cutAtAntimeridian, gap, survey } from "./shapes.js";

/** @typedef {import("./shapes.js").Polygon} Polygon */

/** Areas that Natural Earth draws apart, under the ISO 3166 entry that holds them. */
const UNNUMBERED = new Map([
  ["Kosovo", "XK"],
  ["Somaliland", "SO"],
  ["N. Cyprus", "CY"],
  ["Indian Ocean Ter.", "IOT"],
]);

/** ISO 3166 entries that Natural Earth draws as parts of another. */
const DRAWN_WITHIN = {
  GF: "FR",
  GP: "FR",
  MQ: "FR",
  RE: "FR",
  YT: "FR",
  SJ: "NO",
  BQ: "NL",
  TK: "NZ",
  BV: "NO",
  CC: "IOT",
  CX: "IOT",
};
/** A point on each of those entries that has no town. @type {Record<string, number[][]>} */
const UNINHABITED = { BV: [[3.4, -54.4]] };

// A country with fewer points than this at 1:50m is taken from the 1:10m map.
const FEW_POINTS = 60;
const WEST_OF_URALS = boxPolygon([0, 40, 60, 90]);

/** @param {string} path */
export const readPackaged = (path) => JSON.parse(readFileSync(`node_modules/${path}`, "utf8"));

/** @param {any} topology @param {any[]} geometries @returns {Polygon[]} */
function polygonsOf(topology, geometries) {
  /** @type {any} */
  const shape = geometries.length > 1 ? merge(topology, geometries) : feature(topology, geometries[0]);
  const { type, coordinates } = shape.geometry ?? shape;
  return (type === "Polygon" ? [coordinates] : coordinates).flatMap(cutAtAntimeridian);
}

/** @param {string} scale @returns {Map<string, Polygon[]>} By ISO 3166 code. */
function atlas(scale) {
  const topology = readPackaged(`world-atlas/countries-${scale}.json`);
  const groups = new Map();
  for (const geometry of topology.objects.countries.geometries) {
    const code = geometry.id ? iso.numericToAlpha2(geometry.id) : UNNUMBERED.get(geometry.properties.name);
    if (code) groups.set(code, [...(groups.get(code) ?? []), geometry]);
  }
  return new Map([...groups].map(([code, geometries]) => [code, polygonsOf(topology, geometries)]));
}

/**
 * @param {(code: string) => number[][]} townsOf Where a country's towns are.
 * @param {Map<string, number[]>} continents The box round each continent, by its code.
 * @returns {Map<string, Polygon[]>} By country code, "US." and a state's name, or "+" and a continent's code.
 */
export function outlines(townsOf, continents) {
  const [coarse, fine] = [atlas("50m"), atlas("10m")];
  const found = new Map();
  for (const [code, detailed] of fine) {
    const simple = coarse.get(code) ?? [];
    const isEnough = simple.flat(2).length >= Math.min(FEW_POINTS, detailed.flat(2).length);
    // The union untangles islets that rounding in the source has twisted.
    found.set(code, isEnough ? simple : clipping.union(detailed));
  }
  for (const [code, parent] of Object.entries(DRAWN_WITHIN)) {
    const towns = boxOf(UNINHABITED[code] ?? townsOf(code));
    // Australia's Indian Ocean Territories are no country, and have no mainland to leave out.
    const parts = survey(fine.get(parent) ?? []).parts.filter(
      (part) => (part.outlying || parent === "IOT") && gap(part.box, towns) < 0.5,
    );
    if (parts.length)
      found.set(
        code,
        parts.map((part) => part.rings),
      );
  }
  const states = readPackaged("us-atlas/states-10m.json");
  for (const state of states.objects.states.geometries) {
    found.set(`US.${state.properties.name}`, polygonsOf(states, [state]));
  }
  for (const [code, box] of continents) found.set(`+${code}`, continent(code, box, coarse));
  return found;
}

/** @param {string} code @param {number[]} box @param {Map<string, Polygon[]>} world */
function continent(code, box, world) {
  const members = Object.entries(countries).filter(
    ([id, { continent }]) => continent === code && id !== "RU",
  );
  const parts = members.flatMap(([id]) => world.get(id) ?? []);
  const russia = world.get("RU") ?? [];
  if (code === "EU") parts.push(...clipping.intersection(russia, WEST_OF_URALS));
  if (code === "AS") parts.push(...clipping.difference(russia, WEST_OF_URALS));
  return clipping.union([], ...parts.filter(([ring]) => gap(boxOf(ring), box) < 6));
}
