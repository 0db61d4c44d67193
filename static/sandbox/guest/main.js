// Runs in the interpreter: answers the host. Nothing here is trusted; the host checks every request.
import * as P from "../protocol.js";
import { installGlobals } from "./globals.js";
import { exported } from "./object-ids.js";
import { HostPromise } from "./host-promise.js";
import { connect, serve } from "./messaging.js";

/** @type {{ finished(): void, failed(error: unknown, line: number, inBody?: boolean): void }} */
let host;

/**
 * @param {number} id
 * @param {any[]} outcome
 */
function settle(id, [fulfilled, value]) {
  const waiting = HostPromise.pending.get(id);
  HostPromise.pending.delete(id);
  if (!waiting) return;
  if (fulfilled) return waiting.resolve(value);
  // The error is given the line of the call that returned the promise.
  const line = P.lineIn(waiting.stack);
  if (Object(value) === value) rejectedAt.set(value, line);
  waiting.reject(value);
  if (!waiting.promise.observed) host.failed(value, line);
}

/** @type {WeakMap<object, number>} */
const rejectedAt = new WeakMap();

/**
 * The answer to each kind of request, by its code.
 * @type {Record<number, (id: number, values: any[]) => unknown>}
 */
const operations = {
  [P.CALL](id, values) {
    const receiver = values.pop();
    return Reflect.apply(exported.get(id), receiver, values);
  },
  [P.GET]: (id, [key]) => exported.get(id)[key],
  [P.SET]: (id, [key, value]) => Reflect.set(exported.get(id), key, value),
  [P.HAS]: (id, [key]) => key in exported.get(id),
  [P.HAS_OWN]: (id, [key]) => Object.hasOwn(exported.get(id), key),
  [P.KEYS]: (id) => Object.keys(exported.get(id)),
  [P.DELETE]: (id, [key]) => Reflect.deleteProperty(exported.get(id), key),
  [P.RELEASE]: (_, ids) => ids.forEach((id) => exported.delete(id)),
  [P.SETTLE]: settle,
  [P.WATCH]: (id, [resolve, reject]) => void exported.get(id).then(resolve, reject),
  [P.START]: (_, [services]) => installGlobals((host = services)),
};

/** @type {Parameters<typeof serve>[0]} */
const answer = (code, id, values) => operations[code](id, values);

/** @param {string} [strings] */
function receive(strings) {
  return serve(answer, strings);
}

/** @param {Promise<{ value: unknown }>} completion the script's, with the value of its last statement */
async function run(completion) {
  try {
    const { value } = await completion;
    if (value instanceof Promise && !(value instanceof HostPromise)) await value;
    host.finished();
  } catch (/** @type {any} */ error) {
    host.failed(error, rejectedAt.get(error) || P.lineIn(error?.stack), true);
  }
}

export { connect, receive, run };
