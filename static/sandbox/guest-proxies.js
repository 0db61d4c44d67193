// The proxies that Cesium holds in place of a script's functions, promises and objects.
import { isPrivate } from "./membrane.js";
import * as P from "./protocol.js";

/**
 * Asks the guest about the object behind a proxy.
 * @typedef {(code: number, ...values: unknown[]) => any} Ask
 */

/**
 * @param {(callback: Function, receiver: unknown, args: unknown[]) => unknown} invoke
 * @returns {Function}
 */
export function callbackFor(invoke) {
  /** @this {unknown} */
  return function callback(/** @type {unknown[]} */ ...args) {
    return invoke(callback, this, args);
  };
}

/** @param {Ask} ask */
export function promiseFor(ask) {
  return new Promise((resolve, reject) => {
    // The settlers are wrapped, since the browser's own functions may not cross the bridge.
    // The request waits for a microtask, since another message is being read from the tape now.
    const settlers = [resolve, reject].map((settle) => (/** @type {unknown} */ value) => settle(value));
    queueMicrotask(() => ask(P.WATCH, ...settlers));
  });
}

/**
 * A live view of one of the script's objects.
 * @param {object} target keeps what Cesium stores on the object for itself
 * @param {Ask} ask
 */
export function viewFor(target, ask) {
  const isLocal = (/** @type {string | symbol} */ key) =>
    typeof key === "symbol" || (isPrivate(key) && Object.hasOwn(target, key));
  return new Proxy(target, {
    get: (_, key) => (isLocal(key) ? Reflect.get(target, key) : ask(P.GET, key)),
    set: (_, key, value) =>
      isLocal(key) || isPrivate(key) ? Reflect.set(target, key, value) : ask(P.SET, key, value) !== false,
    has: (_, key) => key in target || (!isLocal(key) && Boolean(ask(P.HAS, key))),
    deleteProperty: (_, key) =>
      isLocal(key) ? Reflect.deleteProperty(target, key) : ask(P.DELETE, key) !== false,
    ownKeys: () => [...new Set([...(ask(P.KEYS) ?? []), ...Reflect.ownKeys(target)])],
    getOwnPropertyDescriptor(_, key) {
      if (isLocal(key) || Object.hasOwn(target, key)) return Reflect.getOwnPropertyDescriptor(target, key);
      if (!ask(P.HAS_OWN, key)) return undefined;
      return { value: ask(P.GET, key), writable: true, enumerable: true, configurable: true };
    },
  });
}
