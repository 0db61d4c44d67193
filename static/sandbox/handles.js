// The host's side of the wire: values to and from it, and the tables that keep their identity.
import { LIMITS } from "./policy.js";
import * as P from "./protocol.js";

/** The line of the script that each error came from. @type {WeakMap<object, number | null>} */
export const errorLines = new WeakMap();
const BUILT_IN_NAMES = new Map(Object.entries(P.BUILT_INS).map(([name, value]) => [value, name]));

/** A script went past one of its limits. */
export class LimitError extends Error {}

/**
 * @typedef {object} Peer
 * @property {(value: any) => any} outward what the script gets for a host object
 * @property {(value: any) => any} inward what Cesium gets for one that the script hands back
 * @property {(id: number, promise: Promise<unknown>) => void} forward has the guest told when it settles
 * @property {(id: number, kind: number) => object} represent makes a host object for a guest's
 * @property {(ids: number[]) => void} release
 */

export class Handles {
  /** Host objects that the guest refers to. @type {Map<number, any>} */
  #objects = new Map();
  /** @type {Map<object, number>} */
  #ids = new Map();
  #lastId = 0;
  /** @type {Map<object | null, number>} */
  #classIds = new Map();
  /** What stands for each of the guest's objects, while Cesium holds it. @type {Map<number, WeakRef<object>>} */
  #representatives = new Map();
  /** @type {WeakMap<object, number>} */
  #guestIds = new WeakMap();
  #collected = new FinalizationRegistry((/** @type {number} */ id) => this.#forget(id));
  /** @type {number[]} */
  #forgotten = [];
  #peer;

  /** @param {Peer} peer */
  constructor(peer) {
    this.#peer = peer;
  }

  get size() {
    return this.#objects.size;
  }

  /** Whether Cesium holds anything of the script's, and so may call it. */
  get holdsGuestObjects() {
    return this.#representatives.size > 0;
  }

  /** @param {any} value */
  isGuests(value) {
    return this.#guestIds.has(value);
  }

  /** @param {number} id */
  object(id) {
    const object = this.#objects.get(id);
    if (object === undefined) throw new TypeError("That object no longer exists.");
    return object;
  }

  /** @param {number[]} ids */
  release(ids) {
    for (const id of ids) {
      this.#ids.delete(this.#objects.get(id));
      this.#objects.delete(id);
    }
  }

  clear() {
    this.#objects.clear();
    this.#ids.clear();
  }

  /**
   * Host objects are never copied, so that a script's changes to them count.
   * @param {any} value
   * @returns {unknown}
   */
  encode(value) {
    if (Object(value) !== value) return P.encodePrimitive(value);
    const guestId = this.#guestIds.get(value);
    if (guestId !== undefined) return [P.GUEST, guestId];
    if (value instanceof Date) return [P.DATE, value.getTime()];
    if (BUILT_IN_NAMES.has(value)) return [P.BUILT_IN, BUILT_IN_NAMES.get(value)];
    if (value instanceof Error && !Object.hasOwn(value, "constructor")) return this.#encodeError(value);
    const object = this.#peer.outward(value);
    const id = this.#idOf(object);
    if (object instanceof Promise) {
      this.#peer.forward(id, object);
      return [P.HOST, id, P.PROMISE];
    }
    const kind = typeof object === "function" ? P.FUNCTION : Array.isArray(object) ? P.ARRAY : P.OBJECT;
    return [P.HOST, id, kind, this.#classIdOf(object)];
  }

  /** @param {Error} error */
  #encodeError(error) {
    const isCesiums = error instanceof Cesium.DeveloperError || error instanceof Cesium.RuntimeError;
    const prototype = isCesiums ? this.encode(Object.getPrototypeOf(error)) : null;
    return [P.ERROR, String(error.name), String(error.message), this.#idOf(error), prototype];
  }

  /** @param {object} object */
  #idOf(object) {
    let id = this.#ids.get(object);
    if (id !== undefined) return id;
    if (this.#objects.size >= LIMITS.handles) {
      throw new LimitError(`The script holds more than ${LIMITS.handles.toLocaleString("en")} Cesium objects.`);
    }
    this.#ids.set(object, (id = ++this.#lastId));
    this.#objects.set(id, object);
    return id;
  }

  /** @param {object} object */
  #classIdOf(object) {
    const prototype = Object.getPrototypeOf(object);
    if (!this.#classIds.has(prototype)) this.#classIds.set(prototype, this.#classIds.size);
    return this.#classIds.get(prototype);
  }

  /**
   * @param {any} wire
   * @returns {any}
   */
  decode(wire) {
    if (typeof wire !== "object" || wire === null) return wire;
    if (!Array.isArray(wire)) {
      // Cesium's merging helpers would take this key for the prototype.
      delete wire.__proto__;
      for (const key in wire) wire[key] = this.decode(wire[key]);
      return wire;
    }
    switch (wire[0]) {
      case P.HOST:
        return this.#peer.inward(this.object(wire[1]));
      case P.LIST:
        return wire.slice(1).map((item) => this.decode(item));
      case P.GUEST:
        return this.#representatives.get(wire[1])?.deref() ?? this.#represent(wire[1], wire[2]);
      case P.TYPED:
        return decodeTyped(wire[1], wire[2]);
      case P.ERROR:
        return decodeError(wire);
      default:
        return P.decodeShared(wire);
    }
  }

  /**
   * @param {number} id
   * @param {number} kind
   */
  #represent(id, kind) {
    const representative = this.#peer.represent(id, kind);
    this.#representatives.set(id, new WeakRef(representative));
    this.#guestIds.set(representative, id);
    this.#collected.register(representative, id);
    return representative;
  }

  /** @param {number} id */
  #forget(id) {
    if (this.#forgotten.push(id) > 1) return;
    setTimeout(() => {
      // The guest may have sent an object again since its representative was collected.
      const ids = this.#forgotten.splice(0).filter((each) => !this.#representatives.get(each)?.deref());
      for (const each of ids) this.#representatives.delete(each);
      this.#peer.release(ids);
    });
  }
}

/**
 * @param {string} type
 * @param {string} items
 */
function decodeTyped(type, items) {
  const numbers = items ? items.split(",").map(Number) : [];
  if (type === "ArrayBuffer") return new Uint8Array(numbers).buffer;
  return Object.hasOwn(P.TYPED_ARRAYS, type) ? new P.TYPED_ARRAYS[type](numbers) : undefined;
}

/** @param {any[]} wire */
function decodeError([, name, message, line]) {
  const error = Object.assign(new Error(message), { name: String(name) });
  errorLines.set(error, line);
  return error;
}
