// The browser's pure helpers that scripts may use. They are wrapped, since the membrane refuses native functions.
import { WEB_GLOBALS } from "./policy.js";

/** @param {any} native */
function wrap(native) {
  /** @param {unknown[]} args */
  return function (...args) {
    return native.prototype ? new native(...args) : native(...args);
  };
}

/** @param {any} value */
function wrapAll(value) {
  if (typeof value === "function") return wrap(value);
  return Object.freeze(
    Object.fromEntries(Object.getOwnPropertyNames(value).map((name) => [name, wrap(value[name])])),
  );
}

export const webGlobals = Object.fromEntries(
  WEB_GLOBALS.map((name) => [name, wrapAll(Reflect.get(globalThis, name))]),
);
