// Runs in the interpreter: answers the host. Nothing here is trusted; the host checks every request.
import * as P from "../protocol.js";
import { installGlobals } from "./globals.js";
import { HostPromise } from "./remote.js";
import { connect, decode, encode, exported, sweep } from "./values.js";

const { parse, stringify } = JSON;
const { apply } = Reflect;

/** @type {{ finished(): void, failed(error: unknown, line: number | null): void }} */
let host;

/** @param {any} error */
const lineOf = (error) => P.lineIn(error?.stack);

/**
 * @param {number} id
 * @param {boolean} fulfilled
 * @param {unknown} wire
 */
function settle(id, fulfilled, wire) {
  const value = decode(wire);
  const waiting = HostPromise.pending.get(id);
  HostPromise.pending.delete(id);
  if (!waiting) return;
  if (fulfilled) return waiting.resolve(value);
  if (value instanceof Error && !lineOf(value)) value.stack = waiting.stack;
  waiting.reject(value);
  if (!waiting.promise.observed) host.failed(value, P.lineIn(waiting.stack));
}

/** By operation. @type {Record<number, (...operands: any[]) => unknown>} */
const operations = {
  [P.CALL](id, receiver, args) {
    const [callee, self, values] = [exported.get(id), decode(receiver), args.map(decode)];
    sweep();
    return encode(apply(callee, self, values));
  },
  [P.GET]: (id, key) => encode(exported.get(id)[key]),
  [P.SET]: (id, key, wire) => Reflect.set(exported.get(id), key, decode(wire)),
  [P.HAS]: (id, key, own) => (own ? Object.hasOwn(exported.get(id), key) : key in exported.get(id)),
  [P.KEYS]: (id) => encode(Object.keys(exported.get(id))),
  [P.DELETE]: (id, key) => Reflect.deleteProperty(exported.get(id), key),
  [P.RELEASE]: (ids) => ids.forEach((/** @type {number} */ id) => exported.delete(id)),
  [P.SETTLE]: settle,
  [P.WATCH](id, wire) {
    const { resolve, reject } = decode(wire);
    exported.get(id).then(resolve, reject);
  },
  [P.START](wire) {
    host = decode(wire);
    installGlobals(host);
  },
};

/** @param {string} text */
function receive(text) {
  const request = parse(text);
  try {
    return stringify([P.RETURNED, operations[request[0]](request[1], request[2], request[3]) ?? null]);
  } catch (error) {
    return stringify([P.THREW, encode(error), lineOf(error)]);
  }
}

/** @param {Promise<{ value: unknown }>} completion the script's, with the value of its last statement */
async function run(completion) {
  try {
    const { value } = await completion;
    if (value instanceof Promise && !(value instanceof HostPromise)) await value;
    host.finished();
  } catch (error) {
    host.failed(error, lineOf(error));
  }
}

export { connect, receive, run };
