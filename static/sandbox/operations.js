// What the host does when a script reads, writes or calls one of its objects.
import * as membrane from "./membrane.js";
import * as P from "./protocol.js";

/**
 * The layer's control over what a script reads, writes and calls.
 * @typedef {object} ViewerAccess
 * @property {(value: any) => any} outward
 * @property {(value: any) => any} inward
 * @property {(object: any, key: string | symbol) => any} read
 * @property {(object: any, key: string, value: unknown) => boolean} write
 * @property {(object: any, key: string) => boolean} remove
 * @property {(callee: Function, receiver: any, args: any[]) => unknown} call
 * @property {(type: Function, args: any[]) => unknown} construct
 * @property {(object: any, key: string | symbol, value: unknown) => boolean} isConstant
 */

/** @typedef {import("./host-codec.js").Message} Message */

const INHERITED = { code: P.INHERITED, number: 0, values: [undefined] };

export class Operations {
  /**
   * A script's own `_fields` on host objects, kept apart from Cesium's.
   * @type {WeakMap<object, Map<string, unknown>>}
   */
  #privateFields = new WeakMap();
  #handles;
  #access;

  /**
   * @param {import("./handles.js").Handles} handles
   * @param {ViewerAccess} access
   */
  constructor(handles, access) {
    this.#handles = handles;
    this.#access = access;
  }

  /**
   * @param {Message} request
   * @returns {Message}
   */
  answer({ code, number, values }) {
    const object = this.#handles.object(number);
    const first = values.shift();
    switch (code) {
      case P.GET:
        return this.#get(object, first === P.ITERATOR_KEY ? Symbol.iterator : String(first));
      case P.CALL:
        return this.#call(object, first ? this.#handles.object(first) : undefined, values);
      case P.SET:
        return returned(this.#set(object, String(first), values[0]));
      case P.CONSTRUCT:
        membrane.checkConstructor(object);
        return returned(this.#access.construct(object, values));
      case P.HAS:
      case P.HAS_OWN:
        return returned(this.#has(object, String(first), code === P.HAS_OWN));
      case P.KEYS:
        return returned(JSON.stringify(Object.keys(object).filter((key) => !membrane.isPrivate(key))));
      case P.DELETE:
        return returned(this.#delete(object, String(first)));
      case P.PROTOTYPE:
        return returned(prototypeOf(object));
      default:
        return returned(this.#isScriptsField(object, String(first)));
    }
  }

  /**
   * @param {any} object
   * @param {string | symbol} key
   * @returns {Message}
   */
  #get(object, key) {
    if (membrane.isPrivate(key)) {
      const fields = this.#privateFields.get(object);
      return fields?.has(String(key)) ? returned(fields.get(String(key))) : INHERITED;
    }
    const holder = membrane.holderOf(object, key);
    if (!holder) return INHERITED;
    const value = this.#access.read(object, key);
    if (typeof value === "function" && !this.#handles.guestId(value)) {
      membrane.noteOrigin(value, holder, key);
      const isMethod = holder !== object && Object.getOwnPropertyDescriptor(holder, key)?.value;
      if (isMethod) return returned(value, P.FOR_CLASS);
    }
    return returned(value, this.#access.isConstant(object, key, value) ? P.FOR_OBJECT : 0);
  }

  /**
   * @param {any} object
   * @param {string} key
   * @param {unknown} value
   */
  #set(object, key, value) {
    if (membrane.isPrototype(object)) throw membrane.refusal("Changing a prototype");
    if (!membrane.isPrivate(key)) return this.#access.write(object, key, value);
    if (key in object) throw membrane.refusal(`The private member ${key}`);
    this.#privateFields.set(object, (this.#privateFields.get(object) ?? new Map()).set(key, value));
    return true;
  }

  /**
   * @param {any} object
   * @param {string} key
   */
  #delete(object, key) {
    if (membrane.isPrototype(object)) throw membrane.refusal("Changing a prototype");
    if (!membrane.isPrivate(key)) return this.#access.remove(object, key);
    this.#privateFields.get(object)?.delete(key);
    return true;
  }

  /**
   * @param {any} object
   * @param {string} key
   * @param {boolean} own
   */
  #has(object, key, own) {
    if (membrane.isPrivate(key)) return this.#privateFields.get(object)?.has(key) ?? false;
    return own ? Object.hasOwn(object, key) : key in object;
  }

  /**
   * @param {any} object
   * @param {string} key
   */
  #isScriptsField(object, key) {
    if (Object.getPrototypeOf(object) === Object.prototype) return false;
    return (
      !(key in object) || Boolean(this.#handles.guestId(Object.getOwnPropertyDescriptor(object, key)?.value))
    );
  }

  /**
   * @param {Function} callee
   * @param {any} self
   * @param {any[]} args
   * @returns {Message}
   */
  #call(callee, self, args) {
    membrane.checkConstructor(callee);
    const copies = args.map((value) => this.#handles.isCopy(value) && shallowCopy(value));
    const receiver = membrane.receiverFor(callee, self);
    const result = this.#access.call(this.#current(callee, self), receiver, [...args]);
    const reply = returned(result);
    copies.forEach((before, i) => {
      if (!before) return;
      if (args[i] === result) {
        Object.assign(reply, { code: P.RETURNED_ARGUMENT, number: i });
        reply.values[0] = undefined;
      }
      for (const change of changes(before, args[i])) reply.values.push(i, ...change);
    });
    return reply;
  }

  /**
   * The method to call. The guest caches methods by class, but Cesium replaces those of an object that it destroys.
   * @param {Function} callee
   * @param {any} self
   * @returns {Function}
   */
  #current(callee, self) {
    const destroyed = self !== undefined && Object.hasOwn(self, "isDestroyed") && !membrane.isPrototype(self);
    const key = destroyed && membrane.nameOf(callee);
    const own = key && !this.#handles.guestId(self[key]) && self[key];
    return typeof own === "function" ? own : callee;
  }
}

/**
 * @param {unknown} value
 * @returns {Message}
 */
export function returned(value, number = 0) {
  return { code: P.RETURNED, number, values: [value] };
}

/**
 * An object's prototype if it is one of Cesium's, or else the name of the built-in class that the guest should use.
 * @param {object} object
 */
function prototypeOf(object) {
  const prototype = Object.getPrototypeOf(object);
  if (!prototype || !membrane.isPrototype(prototype)) return "Object";
  return membrane.isNative(prototype.constructor) ? prototype.constructor.name : prototype;
}

/**
 * The changes that a call made to a copied argument, such as a result parameter.
 * @param {any} before
 * @param {any} after
 * @returns {[key: string | number, movedFrom: number, value: unknown][]}
 */
function changes(before, after) {
  const isList = Array.isArray(after);
  const keys =
    isList || ArrayBuffer.isView(after)
      ? [.../** @type {any[]} */ (after).keys(), "length"]
      : Object.keys(after);
  const changed = keys.filter(
    (key) => !Object.is(before[key], after[key]) && !membrane.isPrivate(String(key)),
  );
  if (!changed.length) return [];
  // An item that only moved, as in a sort, stays the script's own object.
  const places = new Map(isList ? /** @type {unknown[]} */ (before).map((item, i) => [item, i]) : []);
  return changed.map((key) => {
    const place = key === "length" ? undefined : places.get(after[key]);
    return place === undefined ? [key, -1, after[key]] : [key, place, undefined];
  });
}

/** @param {any} value */
function shallowCopy(value) {
  return Array.isArray(value) || ArrayBuffer.isView(value)
    ? /** @type {any[]} */ (value).slice()
    : { ...value };
}
