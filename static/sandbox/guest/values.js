// Runs in the interpreter: values to and from the wire, and the tables that keep their identity.
import * as P from "../protocol.js";
import { HostPromise, Remote } from "./remote.js";

const { isArray } = Array;
const { getPrototypeOf, keys } = Object;
const { parse, stringify } = JSON;
const { HOST, LIST, RETURNED, UNDEFINED, encodePrimitive } = P;
const FIRST_SWEEP = 2000;

/** @type {(request: string) => string} */
let send;
/** @param {typeof send} sender */
export function connect(sender) {
  send = sender;
}

/** The host's id of each object that stands for one of its own. @type {WeakMap<object, number>} */
export const hostIds = new WeakMap();
/** @type {Map<number, WeakRef<object>>} */
const imported = new Map();
let nextSweep = FIRST_SWEEP;

/** The script's objects that the host refers to. @type {Map<number, any>} */
export const exported = new Map();
/** @type {WeakMap<object, number>} */
const exportIds = new WeakMap();
let lastExportId = 0;

/**
 * Asks the host, and throws what it threw.
 * @param {unknown[]} message
 * @returns {any[]} the whole reply
 */
export function request(message) {
  const reply = parse(send(stringify(message)));
  if (reply[0] === RETURNED) return reply;
  throw decode(reply[1]);
}

/** Lets go of the host objects that the script has dropped. Call it only between messages. */
export function sweep() {
  if (imported.size < nextSweep) return;
  /** @type {number[]} */
  const dropped = [];
  imported.forEach((reference, id) => {
    if (reference.deref() !== undefined) return;
    dropped.push(id);
    imported.delete(id);
  });
  nextSweep = FIRST_SWEEP + 2 * imported.size;
  request([P.RELEASE, dropped]);
}

/**
 * Plain data is copied in one go; anything with behaviour stays here and is referred to.
 * @param {any} value
 * @param {object[]} [parents] those being copied, so that a cycle ends
 * @returns {unknown}
 */
export function encode(value, parents) {
  const type = typeof value;
  if (type === "string" || (type === "number" && value - value === 0)) return value;
  if ((type !== "object" && type !== "function") || value === null) return encodePrimitive(value);
  const id = hostIds.get(value);
  if (id !== undefined) return [HOST, id];
  const prototype = getPrototypeOf(value);
  const isList = prototype === Array.prototype;
  if (!isList && prototype !== Object.prototype && prototype !== null) return encodeInstance(value);
  if (parents === undefined) parents = [value];
  else if (parents.includes(value)) return refer(value);
  else parents.push(value);
  const copy = isList ? copyList(value, parents) : copyObject(value, parents);
  parents.pop();
  return copy;
}

/**
 * @param {unknown[]} list
 * @param {object[]} [parents]
 */
export function copyList(list, parents) {
  /** @type {unknown[]} */
  const copy = [LIST];
  for (let i = 0, n = list.length; i < n; i++) copy[i + 1] = encode(list[i], parents);
  return copy;
}

/**
 * @param {Record<string, any>} object
 * @param {object[]} parents
 */
function copyObject(object, parents) {
  /** @type {Record<string, unknown>} */
  const copy = {};
  const names = keys(object);
  for (let i = 0, n = names.length; i < n; i++) {
    const name = names[i];
    const value = object[name];
    if (typeof value === "function" && !hostIds.has(value)) return refer(object);
    // Cesium hands an `id` back when something is picked, and scripts compare it with their own.
    copy[name] = name === "id" ? refer(value) : encode(value, parents);
  }
  return copy;
}

/** @param {any} value */
function encodeInstance(value) {
  if (value instanceof Date) return [P.DATE, value.getTime()];
  if (value instanceof ArrayBuffer) return [P.TYPED, "ArrayBuffer", new Uint8Array(value).join()];
  if (value instanceof Error) return [P.ERROR, String(value.name), String(value.message), P.lineIn(value.stack)];
  if (typeof value === "function" && P.BUILT_INS[value.name] === value) return [P.BUILT_IN, value.name];
  const type = value[Symbol.toStringTag];
  return P.TYPED_ARRAYS[type] ? [P.TYPED, type, value.join()] : refer(value);
}

/**
 * Encodes a value without copying it.
 * @param {any} value
 * @returns {unknown}
 */
export function refer(value) {
  if (Object(value) !== value || hostIds.has(value)) return encode(value);
  let id = exportIds.get(value);
  if (id === undefined) exportIds.set(value, (id = ++lastExportId));
  exported.set(id, value);
  if (typeof value === "function") return [P.GUEST, id, P.FUNCTION];
  if (value instanceof Promise) return [P.GUEST, id, P.PROMISE];
  return [P.GUEST, id, isArray(value) ? P.ARRAY : P.OBJECT];
}

/**
 * @param {any} wire
 * @returns {any}
 */
export function decode(wire) {
  if (typeof wire !== "object" || wire === null) return wire;
  switch (wire[0]) {
    case HOST:
      return (
        imported.get(wire[1])?.deref() ??
        adopt(wire[1], wire[2] === P.PROMISE ? HostPromise.expect(wire[1]) : Remote.create(wire[1], wire[2], wire[3]))
      );
    case UNDEFINED:
      return undefined;
    case P.GUEST:
      return exported.get(wire[1]);
    case P.ERROR:
      return imported.get(wire[3])?.deref() ?? adopt(wire[3], decodeError(wire));
    default:
      return P.decodeShared(wire);
  }
}

/** @param {any[]} wire */
function decodeError([, name, message, , prototype]) {
  const type = { TypeError, RangeError, SyntaxError }[/** @type {string} */ (name)] ?? Error;
  const error = Object.assign(new type(message), { name });
  if (!prototype) return error;
  // Cesium's own error classes serve `instanceof`, but their toString expects a host object.
  Object.defineProperty(error, "toString", { value: Error.prototype.toString });
  return Object.setPrototypeOf(error, decode(prototype));
}

/**
 * @param {number} id
 * @param {object} standIn
 */
function adopt(id, standIn) {
  hostIds.set(standIn, id);
  imported.set(id, new WeakRef(standIn));
  return standIn;
}
