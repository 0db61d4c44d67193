// Runs in the interpreter: the proxies and promises that stand for the host's objects.
import * as P from "../protocol.js";
import { copyList, decode, encode, hostIds, refer, request, sweep } from "./values.js";

const { ARGUMENT, ARRAY, CALL, FUNCTION, GET, INHERITED } = P;
// By kind. The proxies' targets are never changed, so all share them; a bound function has no `prototype`.
const TARGETS = [{}, function () {}.bind(null), []];
const PROTOTYPES = [Object.prototype, Function.prototype, Array.prototype];

/** The methods of each host class, as they are looked up. @type {Map<PropertyKey, unknown>[]} */
const methodsByClass = [];
/** Instances of the script's subclasses, which have state on this side too. */
const subclassed = new Set();
/** The handler of the proxy made last. @type {Remote} */
let newest;

/** The handler of one proxy. */
export class Remote {
  /**
   * @param {number} id
   * @param {number} kind
   * @param {number} classId
   */
  static create(id, kind, classId) {
    return new Proxy(TARGETS[kind], (newest = new Remote(id, kind, classId)));
  }

  /**
   * @param {number} id
   * @param {number} kind
   * @param {number} classId
   */
  constructor(id, kind, classId) {
    this.id = id;
    this.kind = kind;
    /** Members that will not change: at first the class's methods, shared with its other instances. */
    this.known = methodsByClass[classId] ??= new Map();
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   * @param {object} receiver
   */
  get(_, key, receiver) {
    const known = this.known.get(key);
    if (known !== undefined) return known;
    const local = this.subclass && subclassHolder(this.subclass, key);
    if (local) return Reflect.get(local, key, receiver);
    const name = key === Symbol.iterator && this.kind !== ARRAY ? P.ITERATOR_KEY : key;
    if (typeof name === "string" && !(this.kind === ARRAY && name !== "length" && name in Array.prototype)) {
      sweep();
      const reply = request([GET, this.id, name]);
      const wire = reply[1];
      if (typeof wire !== "object" || wire === null || wire[0] !== INHERITED) {
        return reply[2] ? this.remember(key, decode(wire), reply[2]) : decode(wire);
      }
    }
    return Reflect.get(PROTOTYPES[this.kind], key, receiver);
  }

  /**
   * @param {string | symbol} key
   * @param {unknown} value
   * @param {number} scope
   */
  remember(key, value, scope) {
    // These two run once per vertex with the whole array, which must not be copied each time.
    if (this.kind === FUNCTION && typeof value === "function") {
      if (key === "pack") value = packInPlace(value, this);
      if (key === "unpack") value = unpackInPlace(value, this);
    }
    (scope === P.FOR_OBJECT ? this.ownKnown() : this.known).set(key, value);
    return value;
  }

  ownKnown() {
    if (!this.hasOwnKnown) this.known = new Map();
    this.hasOwnKnown = true;
    return this.known;
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   * @param {unknown} value
   * @param {object} [receiver]
   */
  set(_, key, value, receiver) {
    const local = this.subclass && subclassHolder(this.subclass, key);
    if (local && Object.getOwnPropertyDescriptor(local, key)?.set) return Reflect.set(local, key, value, receiver);
    if (receiver && hostIds.get(receiver) !== this.id) return Reflect.set({}, key, value, receiver);
    if (typeof key !== "string") return false;
    if (this.known.has(key) || typeof value === "function") this.ownKnown().delete(key);
    // A script's own field on an entity keeps the very object, as it does natively.
    const isLocal = typeof value === "object" && value !== null && !hostIds.has(value);
    const keep = isLocal && this.kind !== ARRAY && request([P.IS_SCRIPTS_FIELD, this.id, key])[1];
    return request([P.SET, this.id, key, keep ? refer(value) : encode(value)])[1];
  }

  /**
   * @param {object} _
   * @param {unknown} receiver
   * @param {any[]} args
   */
  apply(_, receiver, args) {
    sweep();
    const id = hostIds.get(/** @type {object} */ (receiver));
    const reply = request([CALL, this.id, id ?? null, copyList(args)]);
    if (reply.length > 2) copyBack(args, reply[2]);
    const wire = reply[1];
    if (typeof wire !== "object" || wire === null) return wire;
    return wire[0] === ARGUMENT ? args[wire[1]] : decode(wire);
  }

  /**
   * @param {object} _
   * @param {unknown[]} args
   * @param {Function} newTarget
   */
  construct(_, args, newTarget) {
    sweep();
    const instance = decode(request([P.CONSTRUCT, this.id, copyList(args)])[1]);
    if (!hostIds.has(newTarget)) newest.becomeSubclass(instance, newTarget.prototype);
    return instance;
  }

  /**
   * Gives the host object the subclass's methods, so that Cesium calls the overrides.
   * @param {any} instance
   * @param {any} prototype
   */
  becomeSubclass(instance, prototype) {
    subclassed.add(instance);
    this.ownKnown();
    for (let holder = prototype; !hostIds.has(holder); holder = Object.getPrototypeOf(holder)) {
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
        if (value && key !== "constructor" && subclassHolder(prototype, key) === holder) instance[key] = value;
      }
    }
    this.subclass = prototype;
  }

  getPrototypeOf() {
    if (this.subclass) return this.subclass;
    if (this.kind !== P.OBJECT) return PROTOTYPES[this.kind];
    const wire = request([P.PROTOTYPE, this.id])[1];
    return typeof wire === "string" ? (Reflect.get(globalThis, wire) ?? Object).prototype : decode(wire);
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   */
  has(_, key) {
    return key in PROTOTYPES[this.kind] || (typeof key === "string" && request([P.HAS, this.id, key, false])[1]);
  }

  ownKeys() {
    const keys = request([P.KEYS, this.id])[1];
    return this.kind === ARRAY ? [...keys, "length"] : keys;
  }

  /**
   * @param {object} target
   * @param {string | symbol} key
   */
  getOwnPropertyDescriptor(target, key) {
    if (typeof key !== "string" || !request([P.HAS, this.id, key, true])[1]) return undefined;
    const ordinary = this.kind !== ARRAY || key !== "length";
    return { value: this.get(target, key, target), writable: true, enumerable: ordinary, configurable: ordinary };
  }

  /**
   * @param {object} target
   * @param {string | symbol} key
   * @param {PropertyDescriptor} descriptor
   */
  defineProperty(target, key, descriptor) {
    return "value" in descriptor && this.set(target, key, descriptor.value);
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   */
  deleteProperty(_, key) {
    return typeof key !== "string" || request([P.DELETE, this.id, key])[1];
  }

  setPrototypeOf() {
    return false;
  }

  preventExtensions() {
    return false;
  }
}

/**
 * The script's own prototype that defines `key`, if any does.
 * @param {object} prototype
 * @param {string | symbol} key
 * @returns {object | undefined}
 */
function subclassHolder(prototype, key) {
  if (hostIds.has(prototype)) return undefined;
  return Object.hasOwn(prototype, key) ? prototype : subclassHolder(Object.getPrototypeOf(prototype), key);
}

/**
 * Repeats on the script's arrays and objects what a call did to their copies.
 * @param {any[]} args
 * @param {[number, [string, unknown][]][]} changes
 */
function copyBack(args, changes) {
  for (const [index, members] of changes) {
    const [target, before] = [args[index], Array.isArray(args[index]) ? [...args[index]] : []];
    // Within an array's changes, ARGUMENT names one of its earlier items, as after a sort.
    for (const [key, wire] of members) target[key] = Array.isArray(wire) && wire[0] === ARGUMENT ? before[wire[1]] : decode(wire);
  }
}

/**
 * @param {Function} pack
 * @param {Remote} type
 */
function packInPlace(pack, type) {
  if (!type.has(type, "packedLength")) return pack;
  return (/** @type {unknown} */ value, /** @type {number[]} */ array, start = 0) => {
    pack(value, []).forEach((/** @type {number} */ item, /** @type {number} */ i) => (array[start + i] = item));
    return array;
  };
}

/**
 * @param {Function} unpack
 * @param {Remote} type
 */
function unpackInPlace(unpack, type) {
  const length = type.get(type, "packedLength", type);
  if (typeof length !== "number") return unpack;
  return (/** @type {number[]} */ array, start = 0, /** @type {unknown} */ result) =>
    unpack(array.slice(start, start + length), 0, result);
}

/** A subclass, so that `await` calls `then` and a rejection that nobody sees can be reported. */
export class HostPromise extends Promise {
  /** @type {Map<number, { promise: HostPromise, resolve: Function, reject: Function, stack?: string }>} */
  static pending = new Map();
  observed = false;

  /** @param {number} id */
  static expect(id) {
    const { promise, resolve, reject } = /** @type {any} */ (HostPromise.withResolvers());
    HostPromise.pending.set(id, { promise, resolve, reject, stack: new Error().stack });
    return promise;
  }

  static get [Symbol.species]() {
    return Promise;
  }

  /** @param {any[]} reactions */
  then(...reactions) {
    this.observed = true;
    return super.then(...reactions);
  }
}
