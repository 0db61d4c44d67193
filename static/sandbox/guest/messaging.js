// Runs in the interpreter: writes and reads messages. This is the hot path, so it allocates little.
import * as P from "../protocol.js";
import { adopt, exportId, exportIds, exported, hostId, imported, sweep, sweepIsDue } from "./object-ids.js";
import { HostPromise } from "./host-promise.js";
import { HostProxy } from "./host-proxies.js";

const { getPrototypeOf, prototype: PLAIN } = Object;
const { parse, stringify } = JSON;
const { HEADER_SLOTS, HOST, NAME, NUMBER, RECORD, STRING, TAPE_SLOTS, THREW, UNDEFINED } = P;
const LIST = Array.prototype;

/** @type {Float64Array} */
let tape;
/** @type {(strings?: string) => string | undefined} */
let send;
/** The next slot to write or read. */
let at = 1;
/** The strings of the messages being written, and of the one being read, last first. @type {string[]} */
const outgoing = [];
let incoming = outgoing;
/** The index of each property name that the host knows. @type {Record<string, number | undefined>} */
const names = Object.create(null);
let nameCount = 0;
/** The objects that are being copied, kept to detect a cycle. @type {object[]} */
const parents = [];

/** The last reply's code, its number, and its values after the first. */
export const reply = { code: 0, number: 0, rest: /** @type {any[] | undefined} */ (undefined) };

/** Marks a value that must not be copied. */
export class Kept {
  /** @param {object} value */
  constructor(value) {
    this.value = value;
  }
}

/**
 * @param {ArrayBuffer} buffer
 * @param {typeof send} sender
 */
export function connect(buffer, sender) {
  tape = new Float64Array(buffer);
  send = sender;
}

/**
 * Asks the host, and returns its first value or throws it.
 * @param {number} code
 * @param {number} id
 * @param {string | number} [first] a property name, or an id
 * @param {unknown[]} [values]
 * @returns {any}
 */
export function request(code, id, first = 0, values) {
  // Objects are released only between messages, since an unfinished one may hold the last reference to an object.
  if (sweepIsDue && at === 1) releaseDropped();
  const start = at;
  const mark = outgoing.length;
  const depth = parents.length;
  const count = values === undefined ? 0 : values.length;
  try {
    tape[start] = code;
    tape[start + 1] = id;
    tape[start + 2] = count + 1;
    at += HEADER_SLOTS;
    if (typeof first === "string") writeName(first);
    else {
      tape[at++] = NUMBER;
      tape[at++] = first;
    }
    for (let i = 0; i < count; i++) {
      const value = /** @type {unknown[]} */ (values)[i];
      if (typeof value === "number") {
        tape[at++] = NUMBER;
        tape[at++] = value;
      } else write(value);
    }
    if (at > TAPE_SLOTS) throw new RangeError("That is too much data to pass to Cesium at once.");
    tape[0] = at = start;
    const strings = outgoing.length > mark ? send(takeStrings(mark)) : send();
    if (strings !== undefined) incoming = parse(strings);
    return readReply(start);
  } catch (error) {
    outgoing.length = mark;
    parents.length = depth;
    throw error;
  } finally {
    at = start;
  }
}

/** @param {number} mark how many strings belong to messages further out */
function takeStrings(mark) {
  const strings = stringify(mark === 0 ? outgoing : outgoing.slice(mark));
  outgoing.length = mark;
  return strings;
}

/** @param {number} start */
function readReply(start) {
  const count = tape[start + 2];
  at = start + HEADER_SLOTS;
  const value = read();
  const rest = count > 1 ? readValues(count - 1) : undefined;
  if ((reply.code = tape[start]) === THREW) throw value;
  reply.number = tape[start + 1];
  reply.rest = rest;
  return value;
}

/** Lets go of the host objects that the script has dropped. */
function releaseDropped() {
  request(P.RELEASE, 0, 0, [sweep().join()]);
}

/**
 * Reads the host's request and writes the reply.
 * @param {(code: number, id: number, values: any[]) => unknown} answer
 * @param {string | undefined} strings
 */
export function serve(answer, strings) {
  const start = tape[0];
  const mark = outgoing.length;
  const depth = parents.length;
  if (strings !== undefined) incoming = parse(strings);
  at = start + HEADER_SLOTS;
  const code = tape[start];
  const id = tape[start + 1];
  const values = readValues(tape[start + 2]);
  at = start;
  try {
    if (sweepIsDue && at === 1) releaseDropped();
    writeReply(start, P.RETURNED, 0, answer(code, id, values));
  } catch (/** @type {any} */ error) {
    outgoing.length = mark;
    parents.length = depth;
    writeReply(start, THREW, P.lineIn(error?.stack), error);
  }
  return outgoing.length > mark ? takeStrings(mark) : "";
}

/**
 * @param {number} start
 * @param {number} code
 * @param {number} number
 * @param {unknown} value
 */
function writeReply(start, code, number, value) {
  tape[start] = code;
  tape[start + 1] = number;
  tape[start + 2] = 1;
  at = start + HEADER_SLOTS;
  write(value);
  at = start;
}

/**
 * @param {number} tag
 * @param {number} payload
 */
function put(tag, payload) {
  tape[at++] = tag;
  tape[at++] = payload;
}

/** @param {string} name */
function writeName(name) {
  let index = names[name];
  if (index === undefined) {
    if (nameCount >= P.MAX_NAMES || name < ":") return write(name);
    request(P.DEFINE_NAME, 0, 0, [name]);
    index = names[name] = nameCount++;
  }
  tape[at++] = NAME;
  tape[at++] = index;
}

/**
 * Plain data is copied in one go; anything with behaviour stays here and is referred to.
 * @param {any} value
 */
function write(value) {
  if (typeof value === "number") {
    tape[at++] = NUMBER;
    tape[at++] = value;
  } else if ((typeof value === "object" && value !== null) || typeof value === "function") {
    const id = hostId(value);
    if (id !== 0) {
      tape[at++] = HOST;
      tape[at++] = id;
      return;
    }
    const prototype = getPrototypeOf(value);
    if (prototype !== PLAIN && prototype !== LIST && prototype !== null) return writeInstance(value);
    // An object that was once passed by reference, such as an `id`, must stay the same object to Cesium.
    if (parents.includes(value) || exportIds.has(value)) return refer(value);
    parents.push(value);
    if (prototype === LIST) writeList(value);
    else writeRecord(value);
    parents.pop();
  } else if (typeof value === "string") {
    put(STRING, 0);
    outgoing.push(value);
  } else if (typeof value === "bigint") {
    put(P.BIGINT, 0);
    outgoing.push(String(value));
  } else if (typeof value === "boolean") put(P.BOOLEAN, Number(value));
  else put(value === null ? P.NULL : UNDEFINED, 0);
}

/** @param {unknown[]} list */
function writeList(list) {
  const count = list.length;
  put(P.LIST, count);
  for (let i = 0; i < count; i++) write(list[i]);
}

/** @param {Record<string, any>} record */
function writeRecord(record) {
  const start = at;
  const mark = outgoing.length;
  let count = 0;
  tape[start] = RECORD;
  at += 2;
  // In QuickJS, `for in` is quicker than Object.keys, and a plain object inherits no keys that it would list.
  for (const name in record) {
    const value = record[name];
    const index = names[name];
    count++;
    if (index === undefined) writeName(name);
    else {
      tape[at++] = NAME;
      tape[at++] = index;
    }
    if (typeof value === "number") {
      tape[at++] = NUMBER;
      tape[at++] = value;
    } else if (typeof value === "function" && hostId(value) === 0) {
      at = start;
      outgoing.length = mark;
      return refer(record);
    } else if (name === "id" && Object(value) === value && hostId(value) === 0) {
      // Cesium hands an `id` back when something is picked, and scripts compare it with their own.
      refer(value);
    } else write(value);
  }
  tape[start + 1] = count;
}

/** @param {any} value */
function writeInstance(value) {
  if (value instanceof Kept) return refer(value.value);
  if (value instanceof Date) return put(P.DATE, value.getTime());
  if (P.BUILT_INS.includes(value)) return put(P.BUILT_IN, P.BUILT_INS.indexOf(value));
  if (value instanceof Error) {
    put(P.ERROR, P.lineIn(value.stack));
    return void outgoing.push(String(value.name), String(value.message));
  }
  const type = value[Symbol.toStringTag];
  if (type !== "ArrayBuffer" && !P.TYPED_ARRAYS[type]) return refer(value);
  put(P.TYPED, 0);
  outgoing.push(type, (type === "ArrayBuffer" ? new Uint8Array(value) : value).join());
}

/** @param {object} value */
function refer(value) {
  put(P.GUEST, exportId(value));
  if (typeof value === "function") tape[at++] = P.FUNCTION;
  else tape[at++] = value instanceof Promise ? P.PROMISE : Array.isArray(value) ? P.ARRAY : P.OBJECT;
}

/** @param {number} count */
function readValues(count) {
  const values = [];
  for (let i = 0; i < count; i++) values[i] = read();
  return values;
}

/** @returns {any} */
function read() {
  const tag = tape[at++];
  const payload = tape[at++];
  switch (tag) {
    case NUMBER:
      return payload;
    case HOST: {
      const kind = tape[at++];
      const classId = tape[at++];
      const known = imported[payload]?.deref();
      return (
        known ??
        adopt(
          payload,
          kind === P.PROMISE ? HostPromise.expect(payload) : HostProxy.create(payload, kind, classId),
        )
      );
    }
    case UNDEFINED:
      return undefined;
    case STRING:
      return incoming.pop();
    case P.BOOLEAN:
      return payload === 1;
    case P.GUEST:
      return exported.get(payload);
    case P.DATE:
      return new Date(payload);
    case P.ERROR:
      return readError(payload);
    case P.BUILT_IN:
      return P.BUILT_INS[payload];
    case P.BIGINT:
      return BigInt(String(incoming.pop()));
    default:
      return null;
  }
}

/** @param {number} id */
function readError(id) {
  const [name, message, prototype] = [String(incoming.pop()), incoming.pop(), read()];
  const type = { TypeError, RangeError, SyntaxError }[name] ?? Error;
  const error = Object.assign(new type(message), { name });
  if (prototype) {
    // Cesium's own error classes serve `instanceof`, but their toString expects a host object.
    Object.defineProperty(error, "toString", { value: Error.prototype.toString });
    Object.setPrototypeOf(error, prototype);
  }
  return imported[id]?.deref() ?? adopt(id, error);
}
