// Layers' changes to shared objects, kept so that any layer can be hidden or removed in any order.
import { keepClippingReusable } from "../../cesium-internals.js";
import { clock } from "../viewer/viewer.js";

const ABSENT = Symbol("absent");

/**
 * One property: its value without any layer, and each layer's value in the order written.
 * @typedef {{ object: any, key: string, base: unknown, values: Map<Writer, unknown>, applied: unknown }} Setting
 * @typedef {{ visible: boolean }} Writer
 */

/** @type {Map<object, Map<string, Setting>>} */
const settings = new Map();

/**
 * A property's present value. It is cloned if Cesium's setter would later overwrite the object in place.
 * @param {any} object
 * @param {string} key
 */
function snapshot(object, key) {
  if (!(key in object)) return ABSENT;
  const value = object[key];
  const isCopied = value?.equals && value.clone && !Object.getOwnPropertyDescriptor(object, key)?.writable;
  return isCopied && !Object.isFrozen(value) ? value.clone() : value;
}

/**
 * Whether the user or the app has changed a setting since a layer last did. The clock's time is exempt, as it runs.
 * @param {Setting} setting
 */
function overtaken({ object, key, applied }) {
  if (object === clock && key === "currentTime") return false;
  const value = /** @type {any} */ (snapshot(object, key));
  return !Object.is(value, applied) && !value?.equals?.(applied);
}

/**
 * Keeps clipping planes and polygons from being destroyed when replaced, since their layer may be shown again.
 * @param {unknown} value
 */
function keepReusable(value) {
  if (value instanceof Cesium.ClippingPlaneCollection || value instanceof Cesium.ClippingPolygonCollection) {
    keepClippingReusable(value);
  }
}

/** @param {Setting} setting */
function apply(setting) {
  const { object, key } = setting;
  const top = [...setting.values].findLast(([writer]) => writer.visible);
  const value = top ? top[1] : setting.base;
  if (value === ABSENT) delete object[key];
  else Reflect.set(object, key, value);
  setting.applied = snapshot(object, key);
}

/**
 * Runs `change`, and records what it does to `object[key]` as the writer's.
 * @template T
 * @param {Writer} writer
 * @param {any} object
 * @param {string} key
 * @param {() => T} change
 */
export function record(writer, object, key, change) {
  const ofObject = settings.get(object) ?? new Map();
  let setting = ofObject.get(key);
  if (!setting || overtaken(setting))
    setting = { object, key, base: snapshot(object, key), values: new Map() };
  const result = change();
  settings.set(object, ofObject.set(key, setting));
  setting.applied = snapshot(object, key);
  keepReusable(setting.applied);
  setting.values.delete(writer);
  setting.values.set(writer, setting.applied);
  if (!writer.visible) apply(setting);
  return result;
}

/**
 * @param {Writer} writer
 * @param {any} object
 * @param {Record<string, unknown>} values
 */
export function assign(writer, object, values) {
  for (const [key, value] of Object.entries(values)) record(writer, object, key, () => (object[key] = value));
}

/**
 * Sets the values that properties have when no visible layer has written them.
 * @param {any} object
 * @param {Record<string, unknown>} values
 */
export function setBase(object, values) {
  for (const [key, value] of Object.entries(values)) {
    const setting = settings.get(object)?.get(key);
    if (!setting || overtaken(setting)) {
      object[key] = value;
      continue;
    }
    setting.base = value;
    if (![...setting.values.keys()].some((writer) => writer.visible)) apply(setting);
  }
}

/**
 * Applies or withdraws the writer's settings to match its visibility. With `forget`, they are then dropped.
 * @param {Writer} writer
 */
export function refresh(writer, forget = false) {
  for (const [object, ofObject] of settings) {
    const written = [...ofObject.values()].filter((setting) => setting.values.has(writer));
    // All settings are checked before any is applied, since one setter may change another property.
    for (const setting of written.filter(overtaken)) setting.values.clear();
    for (const setting of written) {
      const above = [...setting.values.keys()].slice([...setting.values.keys()].indexOf(writer) + 1);
      const shows = setting.values.has(writer) && !above.some((other) => other.visible);
      if (forget) setting.values.delete(writer);
      if (shows) apply(setting);
      if (!setting.values.size) ofObject.delete(setting.key);
    }
    if (!ofObject.size) settings.delete(object);
  }
}

/**
 * The value that the writer last gave a property, or undefined if it has given none.
 * @param {Writer} writer
 * @param {object} object
 * @param {string} key
 */
export function writtenBy(writer, object, key) {
  return settings.get(object)?.get(key)?.values.get(writer);
}

/**
 * @param {object} object
 * @param {string} key
 */
export function hasWriter(object, key) {
  return settings.get(object)?.has(key) ?? false;
}
