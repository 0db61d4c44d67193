// Runs in the interpreter: the globals that a script finds.
import { hostId } from "./object-ids.js";
import { dateClass, geoObject } from "./portable-globals.js";

const LEVELS = {
  log: "log",
  info: "info",
  debug: "log",
  dir: "log",
  table: "log",
  group: "log",
  warn: "warn",
  error: "error",
};
const LOCALE_METHODS = /** @type {const} */ ([
  [Date, "toLocaleString"],
  [Date, "toLocaleDateString"],
  [Date, "toLocaleTimeString"],
  [Number, "toLocaleString"],
  [String, "localeCompare"],
]);
const SHOWN_MEMBERS = 20;

/**
 * @param {any} value
 * @returns {string}
 */
function show(value, depth = 0) {
  if (typeof value === "string") return depth ? JSON.stringify(value) : value;
  if (typeof value === "function") return "[function]";
  if (Object(value) !== value) return String(value);
  if (value instanceof Set || value instanceof Map) return show([...value], depth);
  const isList = Array.isArray(value);
  if (!isList && value.toString && value.toString !== Object.prototype.toString) return String(value);
  if (depth > 2) return isList ? "[…]" : "{…}";
  const keys = Object.keys(value);
  const members = keys
    .slice(0, SHOWN_MEMBERS)
    .map((key) => (isList ? "" : `${key}: `) + show(value[key], depth + 1));
  if (keys.length > SHOWN_MEMBERS) members.push("…");
  return isList ? `[${members.join(", ")}]` : `{${members.join(", ")}}`;
}

/**
 * @param {any} value
 * @returns {any}
 */
function deepCopy(value, copies = new Map()) {
  if (Object(value) !== value) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Date) return new Date(value);
  if (value instanceof Map) return new Map(deepCopy([...value], copies));
  if (value instanceof Set) return new Set(deepCopy([...value], copies));
  if (ArrayBuffer.isView(value)) return /** @type {Uint8Array} */ (value).slice();
  const copy = Array.isArray(value) ? [] : {};
  copies.set(value, copy);
  for (const key of Object.keys(value)) Reflect.set(copy, key, deepCopy(value[key], copies));
  return copy;
}

/** @param {(level: string, text: string) => void} print */
function makeConsole(print) {
  const started = new Map();
  /** @type {Record<string, (...values: any[]) => void>} */
  const console = {
    assert: (condition, ...values) => condition || console.error("Assertion failed:", ...values),
    time: (label = "default") => started.set(label, performance.now()),
    timeEnd: (label = "default") => console.log(`${label}: ${Math.round(performance.now() - started.get(label))} ms`),
    groupEnd() {},
    clear() {},
  };
  for (const [method, level] of Object.entries(LEVELS)) {
    console[method] = (...values) => print(level, values.map((value) => show(value)).join(" "));
  }
  return console;
}

/** @param {any} host the layer's globals and services */
export function installGlobals(host) {
  const { globals, print, geo, localize, now } = host;
  for (const name of Object.keys(globals)) Reflect.set(globalThis, name, globals[name]);
  Object.assign(globalThis, {
    console: makeConsole(print),
    geo: geoObject(async (name, args) => JSON.parse(await geo(name, JSON.stringify(args)))),
    structuredClone: deepCopy,
  });
  // QuickJS has no locale data.
  for (const [type, method] of LOCALE_METHODS) {
    Reflect.set(
      type.prototype,
      method,
      /** @this {object} */ function (/** @type {unknown[]} */ ...args) {
        return localize(this instanceof Date ? this : this.valueOf(), method, args);
      },
    );
  }
  if (now) globalThis.Date = Date.prototype.constructor = dateClass(now);
  const { freeze } = Object;
  Object.freeze = (/** @type {any} */ value) =>
    Object(value) === value && hostId(value) ? value : freeze(value);
}
