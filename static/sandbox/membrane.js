// Which of the frame's objects and members a script may see. It judges values rather than paths,
// so it holds however a value was reached.
import { STAND_IN_MEMBERS, WITHHELD_CONSTRUCTORS, WITHHELD_EXPORTS, WITHHELD_METHODS } from "./policy.js";

const ORDINARY =
  /^\[object (Object|Array|Arguments|Map|Set|Promise|ArrayBuffer|\w+\d\w*Array|\w+ Iterator|Generator|Intl.*|Text\w+coder|URLSearchParams)]$/;
const exports = /** @type {Record<string, any>} */ (Cesium);

/** The interpreter has its own versions of these prototypes, so their members never cross the bridge. */
const LANGUAGE_PROTOTYPES = new Set([
  Object.prototype,
  Function.prototype,
  Array.prototype,
  Error.prototype,
  Object.getPrototypeOf(async () => {}),
  Object.getPrototypeOf(function* () {}),
]);

/** `Cesium` as scripts see it. */
export const namespace = Object.freeze(
  Object.fromEntries(
    Object.entries(exports).filter(([name]) => !isPrivate(name) && !WITHHELD_EXPORTS.includes(name)),
  ),
);

/** @type {Set<unknown>} */
const withheld = new Set(WITHHELD_EXPORTS.map((name) => exports[name]));
for (const [owner, member] of WITHHELD_METHODS.map((path) => path.split("."))) {
  withheld.add(exports[owner][member]).add(exports[owner].prototype[member]);
}
withheld.add(Cesium).add(libraries).delete(undefined);
const withheldConstructors = new Set(WITHHELD_CONSTRUCTORS.map((name) => exports[name]));

/** Where each function was read from. @type {WeakMap<Function, { holder: object, key: string | symbol }>} */
const origins = new WeakMap();
/** @type {WeakMap<object, object>} */
const standIns = new WeakMap();
/** @type {WeakMap<object, object>} */
const originals = new WeakMap();

/** The placeholder for the `style` of any stand-in. Each layer replaces it with an object of its own. */
export const STYLE = Object.freeze({});

/** @param {string} what */
export function refusal(what) {
  return new TypeError(`${what} is not available to scripts.`);
}

/** @param {string | symbol} key */
export function isPrivate(key) {
  return typeof key === "string" && key.startsWith("_");
}

/** @param {any} object */
export function isPrototype(object) {
  return Object.hasOwn(object, "constructor") && object.constructor?.prototype === object;
}

/** @param {Function} callee */
export function isNative(callee) {
  return (
    Function.prototype.toString.call(callee).endsWith("{ [native code] }") &&
    !callee.name.startsWith("bound ")
  );
}

/**
 * The object in the prototype chain that has `key`, unless the interpreter's own prototypes should answer.
 * @param {object} object
 * @param {string | symbol} key
 */
export function holderOf(object, key) {
  let holder = object;
  while (holder && !LANGUAGE_PROTOTYPES.has(holder)) {
    if (Object.hasOwn(holder, key)) return holder;
    holder = Object.getPrototypeOf(holder);
  }
  return undefined;
}

/**
 * @param {Function} callee
 * @param {object} holder
 * @param {string | symbol} key
 */
export function noteOrigin(callee, holder, key) {
  if (key === "constructor") return;
  // The browser's own functions may cross only as methods of collections, iterators and formatters.
  const tag = Object.prototype.toString.call(holder);
  const harmless =
    holder === Object.getPrototypeOf(Int8Array.prototype) ||
    /Map|Set|Iterator|Generator|Intl|coder|SearchParams/.test(tag);
  if (!origins.has(callee) && (harmless || !isNative(callee))) origins.set(callee, { holder, key });
}

/** @param {Function} callee */
export function nameOf(callee) {
  return origins.get(callee)?.key;
}

/**
 * Returns `receiver` only if `callee` is one of its methods, since a borrowed method or constructor could
 * overwrite any object.
 * @param {Function} callee
 * @param {any} receiver
 */
export function receiverFor(callee, receiver) {
  const origin = origins.get(callee);
  if (!origin || Object(receiver) !== receiver) return undefined;
  const belongs =
    Object.prototype.isPrototypeOf.call(origin.holder, receiver) || receiver[origin.key] === callee;
  return belongs && !isPrototype(receiver) ? receiver : undefined;
}

/** @param {Function} type */
export function checkConstructor(type) {
  if (withheldConstructors.has(type)) throw new TypeError("The Viewer already exists: use `viewer`.");
}

/**
 * What a script gets for `value`: itself, a stand-in, or a refusal.
 * @param {any} value an object or a function
 */
export function admit(value) {
  if (withheld.has(value)) throw refusal(String(nameOf(value) ?? "That part of Cesium"));
  if (typeof value === "function") {
    if (!origins.has(value) && isNative(value)) throw refusal("The browser's own code");
    return value;
  }
  if (LANGUAGE_PROTOTYPES.has(value) || value === globalThis || value instanceof Document) {
    throw refusal("The page");
  }
  return ORDINARY.test(Object.prototype.toString.call(value)) ? value : standInFor(value);
}

/**
 * @param {any} original a canvas, an image, an element or anything else of the browser's
 */
function standInFor(original) {
  let standIn = standIns.get(original);
  if (standIn) return standIn;
  standIn = {};
  for (const key of STAND_IN_MEMBERS.filter((member) => member in original)) {
    const method = (/** @type {unknown[]} */ ...args) => original[key](...args);
    const get = () =>
      key === "style" ? STYLE : typeof original[key] === "function" ? method : original[key];
    Object.defineProperty(standIn, key, { get, enumerable: true });
  }
  standIns.set(original, Object.freeze(standIn));
  originals.set(standIn, original);
  return standIn;
}

/**
 * What Cesium gets for an object that a script hands back.
 * @param {any} value
 * @param {HTMLCanvasElement} canvas takes the place of other elements, so that nothing can be built in them
 */
export function readmit(value, canvas) {
  if (isPrototype(value)) throw refusal("Passing a prototype to Cesium");
  const original = originals.get(value) ?? value;
  const isPicture = original instanceof HTMLCanvasElement || original instanceof HTMLImageElement;
  return original instanceof Node && !isPicture ? canvas : original;
}
