// Runs in the interpreter: the proxies that stand for the host's objects.
import * as P from "../protocol.js";
import { hostId } from "./object-ids.js";
import { Kept, reply, request } from "./messaging.js";

const { ARRAY, CALL, FUNCTION, GET, INHERITED, RETURNED } = P;
// There is one target for each kind of object. Proxies never change their targets, and so can share them.
// The function is bound, because a bound function has no `prototype` that the proxy would have to report.
const TARGETS = [{}, function () {}.bind(null), []];
const PROTOTYPES = [Object.prototype, Function.prototype, Array.prototype];

/** The methods of each host class, as they are looked up. @type {Map<PropertyKey, unknown>[]} */
const methodsByClass = [];
/** Instances of the script's subclasses, which have state on this side too. */
const subclassed = new Set();
/** The handler of the proxy made last. @type {HostProxy} */
let newest;

/** The handler of one proxy. */
export class HostProxy {
  /**
   * @param {number} id
   * @param {number} kind
   * @param {number} classId
   */
  static create(id, kind, classId) {
    return new Proxy(TARGETS[kind], (newest = new HostProxy(id, kind, classId)));
  }

  /**
   * @param {number} id
   * @param {number} kind
   * @param {number} classId
   */
  constructor(id, kind, classId) {
    this.id = id;
    this.kind = kind;
    /** The cache of members that will not change. It starts as the class's cache of methods, which instances share. */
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
      const value = request(GET, this.id, name);
      if (reply.code !== INHERITED) return reply.number ? this.remember(key, value, reply.number) : value;
    }
    return Reflect.get(PROTOTYPES[this.kind], key, receiver);
  }

  /**
   * @param {string | symbol} key
   * @param {any} value
   * @param {number} scope
   */
  remember(key, value, scope) {
    // Scripts call `pack` and `unpack` once per vertex with the whole array, which must not be copied each time.
    if (this.kind === FUNCTION && typeof value === "function") {
      if (key === "pack") value = packInPlace(value, this);
      if (key === "unpack") value = unpackInPlace(value, this);
    }
    if (key === "raiseEvent") value = withoutCopying(value);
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
    if (local && Object.getOwnPropertyDescriptor(local, key)?.set)
      return Reflect.set(local, key, value, receiver);
    if (receiver && hostId(receiver) !== this.id) return Reflect.set({}, key, value, receiver);
    if (typeof key !== "string") return false;
    if (this.known.has(key) || typeof value === "function") this.ownKnown().delete(key);
    // An object that a script stores in a field of its own is not copied, so it keeps its identity as it does natively.
    const keep =
      isLocal(value) && this.kind !== ARRAY && (key === "id" || request(P.IS_SCRIPTS_FIELD, this.id, key));
    return request(P.SET, this.id, key, [keep ? new Kept(value) : value]);
  }

  /**
   * @param {object} _
   * @param {unknown} receiver
   * @param {any[]} args
   */
  apply(_, receiver, args) {
    const self =
      typeof receiver === "function" || (typeof receiver === "object" && receiver) ? hostId(receiver) : 0;
    const result = request(CALL, this.id, self, args);
    const returned = reply.code === RETURNED ? result : args[reply.number];
    if (reply.rest !== undefined) copyBack(args, reply.rest);
    return returned;
  }

  /**
   * @param {object} _
   * @param {unknown[]} args
   * @param {Function} newTarget
   */
  construct(_, args, newTarget) {
    const instance = request(P.CONSTRUCT, this.id, 0, args);
    if (!hostId(newTarget)) newest.becomeSubclass(instance, newTarget.prototype);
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
    for (let holder = prototype; !hostId(holder); holder = Object.getPrototypeOf(holder)) {
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
        if (value && key !== "constructor" && subclassHolder(prototype, key) === holder)
          instance[key] = value;
      }
    }
    this.subclass = prototype;
  }

  getPrototypeOf() {
    if (this.subclass) return this.subclass;
    if (this.kind !== P.OBJECT) return PROTOTYPES[this.kind];
    const answer = request(P.PROTOTYPE, this.id);
    return typeof answer === "string" ? (Reflect.get(globalThis, answer) ?? Object).prototype : answer;
  }

  /**
   * @param {object} _
   * @param {string | symbol} key
   */
  has(_, key) {
    return key in PROTOTYPES[this.kind] || (typeof key === "string" && request(P.HAS, this.id, key));
  }

  ownKeys() {
    const keys = JSON.parse(request(P.KEYS, this.id));
    return this.kind === ARRAY ? [...keys, "length"] : keys;
  }

  /**
   * @param {object} target
   * @param {string | symbol} key
   */
  getOwnPropertyDescriptor(target, key) {
    if (typeof key !== "string" || !request(P.HAS_OWN, this.id, key)) return undefined;
    const ordinary = this.kind !== ARRAY || key !== "length";
    return {
      value: this.get(target, key, target),
      writable: true,
      enumerable: ordinary,
      configurable: ordinary,
    };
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
    return typeof key !== "string" || request(P.DELETE, this.id, key);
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
  if (hostId(prototype)) return undefined;
  return Object.hasOwn(prototype, key) ? prototype : subclassHolder(Object.getPrototypeOf(prototype), key);
}

/**
 * Repeats on the script's arrays and objects what a call did to their copies.
 * @param {any[]} args
 * @param {any[]} changes in fours: the argument, the key, and the index that the item had or else -1 and a value
 */
function copyBack(args, changes) {
  const before = args.map((each) => (Array.isArray(each) && !hostId(each) ? [...each] : each));
  for (let i = 0; i < changes.length; i += 4) {
    const [argument, key, movedFrom, value] = changes.slice(i, i + 4);
    args[argument][key] = movedFrom < 0 ? value : before[argument][movedFrom];
  }
}

/**
 * @param {unknown} value
 * @returns {value is object}
 */
function isLocal(value) {
  return typeof value === "object" && value !== null && !hostId(value);
}

/**
 * Wraps a method so that its arguments are not copied. It only passes them on to the script's own listeners.
 * @param {Function} method
 */
function withoutCopying(method) {
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    return Reflect.apply(
      method,
      this,
      args.map((value) => (isLocal(value) ? new Kept(value) : value)),
    );
  };
}

/**
 * @param {Function} pack
 * @param {HostProxy} type
 */
function packInPlace(pack, type) {
  if (!type.has(type, "packedLength")) return pack;
  return (/** @type {unknown} */ value, /** @type {number[]} */ array, start = 0) => {
    pack(value, []).forEach(
      (/** @type {number} */ item, /** @type {number} */ i) => (array[start + i] = item),
    );
    return array;
  };
}

/**
 * @param {Function} unpack
 * @param {HostProxy} type
 */
function unpackInPlace(unpack, type) {
  const length = type.get(type, "packedLength", type);
  if (typeof length !== "number") return unpack;
  return (/** @type {number[]} */ array, start = 0, /** @type {unknown} */ result) =>
    unpack(array.slice(start, start + length), 0, result);
}
