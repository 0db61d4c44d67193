// The host's side of protocol.js: writes values to the tape as messages, and reads them back.
import * as P from "./protocol.js";

/** The line of the script that each of its errors came from. @type {WeakMap<object, number>} */
export const errorLines = new WeakMap();

/**
 * @typedef {{ code: number, number: number, values: any[] }} Message
 * @typedef {object} Border
 * @property {(value: any) => any} outward what the script gets for a host object
 * @property {(value: any) => any} inward what Cesium gets for one that the script hands back
 * @property {(id: number, promise: Promise<unknown>) => void} forward arranges for the guest to hear when a promise settles
 */

export class HostCodec {
  /**
   * The property names that the guest has defined. It sends each once, and then uses its index.
   * @type {string[]}
   */
  names = [];
  /** @type {Float64Array} */
  #tape = new Float64Array();
  #at = 0;
  /** @type {string[]} */
  #strings = [];
  #handles;
  #border;

  /**
   * @param {import("./handles.js").Handles} handles
   * @param {Border} border
   */
  constructor(handles, border) {
    this.#handles = handles;
    this.#border = border;
  }

  /**
   * @param {Float64Array} tape
   * @param {number} start
   * @param {string | undefined} strings as JSON
   * @returns {Message}
   */
  read(tape, start, strings) {
    this.#tape = tape;
    this.#at = start + P.HEADER_SLOTS;
    this.#strings = strings ? JSON.parse(strings).reverse() : [];
    return { code: tape[start], number: tape[start + 1], values: this.#readValues(tape[start + 2]) };
  }

  /**
   * @param {Float64Array} tape
   * @param {number} start
   * @param {Message} message
   * @returns {string | undefined} its strings as JSON, last first
   */
  write(tape, start, { code, number, values }) {
    this.#tape = tape;
    this.#at = start;
    this.#strings = [];
    this.#put(code, number);
    tape[this.#at++] = values.length;
    for (const value of values) this.#write(value);
    if (this.#at > tape.length) throw new RangeError("That is too much data to pass to a script at once.");
    tape[0] = start;
    return this.#strings.length ? JSON.stringify(this.#strings.reverse()) : undefined;
  }

  /**
   * @param {number} first
   * @param {number} second
   */
  #put(first, second) {
    this.#tape[this.#at++] = first;
    this.#tape[this.#at++] = second;
  }

  /** @param {any} value */
  #write(value) {
    if (typeof value === "number") return this.#put(P.NUMBER, value);
    if (typeof value === "boolean") return this.#put(P.BOOLEAN, Number(value));
    if (typeof value === "string" || typeof value === "bigint") {
      this.#strings.push(String(value));
      return this.#put(typeof value === "string" ? P.STRING : P.BIGINT, 0);
    }
    if (Object(value) !== value) return this.#put(value === null ? P.NULL : P.UNDEFINED, 0);
    const guestId = this.#handles.guestId(value);
    if (guestId !== undefined) return this.#put(P.GUEST, guestId);
    if (value instanceof Date) return this.#put(P.DATE, value.getTime());
    if (P.BUILT_INS.includes(value)) return this.#put(P.BUILT_IN, P.BUILT_INS.indexOf(value));
    if (value instanceof Error && !Object.hasOwn(value, "constructor")) return this.#writeError(value);
    this.#writeHandle(this.#border.outward(value));
  }

  /**
   * Host objects are never copied, so that a script's changes to them count.
   * @param {object} object
   */
  #writeHandle(object) {
    const id = this.#handles.idOf(object);
    let kind = typeof object === "function" ? P.FUNCTION : Array.isArray(object) ? P.ARRAY : P.OBJECT;
    if (object instanceof Promise) {
      kind = P.PROMISE;
      this.#border.forward(id, object);
    }
    this.#put(P.HOST, id);
    this.#put(kind, this.#handles.classIdOf(object));
  }

  /** @param {Error} error */
  #writeError(error) {
    this.#put(P.ERROR, this.#handles.idOf(error));
    this.#strings.push(String(error.name), String(error.message));
    const isCesiums = error instanceof Cesium.DeveloperError || error instanceof Cesium.RuntimeError;
    this.#write(isCesiums ? Object.getPrototypeOf(error) : null);
  }

  /** @param {number} count */
  #readValues(count) {
    const values = [];
    for (let i = 0; i < count; i++) values.push(this.#read());
    return values;
  }

  #string() {
    return String(this.#strings.pop());
  }

  /** @returns {any} */
  #read() {
    const tag = this.#tape[this.#at++];
    const payload = this.#tape[this.#at++];
    switch (tag) {
      case P.NUMBER:
        return payload;
      case P.NAME:
        return this.names[payload];
      case P.HOST:
        return this.#border.inward(this.#handles.object(payload));
      case P.RECORD:
        return this.#readRecord(payload);
      case P.LIST:
        return this.#readValues(payload);
      case P.STRING:
        return this.#string();
      case P.BOOLEAN:
        return payload === 1;
      case P.UNDEFINED:
        return undefined;
      case P.NULL:
        return null;
      case P.GUEST:
        return this.#handles.proxy(payload, this.#tape[this.#at++]);
      case P.DATE:
        return new Date(payload);
      case P.TYPED:
        return typedArray(this.#string(), this.#string());
      case P.ERROR:
        return scriptError(this.#string(), this.#string(), payload);
      case P.BUILT_IN:
        return P.BUILT_INS[payload];
      case P.BIGINT:
        return BigInt(this.#string());
      default:
        throw new RangeError("That is too much data to pass to Cesium at once.");
    }
  }

  /** @param {number} count */
  #readRecord(count) {
    /** @type {Record<string, unknown>} */
    const record = {};
    for (let i = 0; i < count; i++) {
      const key = String(this.#read());
      const value = this.#read();
      // The key is dropped, since it would set a prototype here or in Cesium's merging helpers.
      if (key !== "__proto__") record[key] = value;
    }
    return record;
  }
}

/**
 * @param {string} type
 * @param {string} items
 */
function typedArray(type, items) {
  const numbers = items ? items.split(",").map(Number) : [];
  return Object.hasOwn(P.TYPED_ARRAYS, type)
    ? new P.TYPED_ARRAYS[type](numbers)
    : new Uint8Array(numbers).buffer;
}

/**
 * @param {string} name
 * @param {string} message
 * @param {number} line
 */
function scriptError(name, message, line) {
  const error = Object.assign(new Error(message), { name });
  errorLines.set(error, line);
  return error;
}
