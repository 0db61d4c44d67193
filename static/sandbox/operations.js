// What the host does when a script reads, writes or calls one of its objects.
import * as membrane from "./membrane.js";
import * as P from "./protocol.js";

/**
 * The layer's say in what a script does.
 * @typedef {object} World
 * @property {(value: any) => any} outward
 * @property {(value: any) => any} inward
 * @property {(object: any, key: string | symbol) => any} read
 * @property {(object: any, key: string, value: unknown) => boolean} write
 * @property {(object: any, key: string) => boolean} remove
 * @property {(callee: Function, receiver: any, args: any[]) => unknown} call
 * @property {(type: Function, args: any[]) => unknown} construct
 * @property {(object: any, key: string | symbol, value: unknown) => boolean} isConstant
 */

const { RETURNED } = P;

export class Operations {
  /** A script's own `_fields` on host objects, kept apart from Cesium's. @type {WeakMap<object, Map<string, unknown>>} */
  #privateFields = new WeakMap();
  #handles;
  #world;

  /**
   * @param {import("./handles.js").Handles} handles
   * @param {World} world
   */
  constructor(handles, world) {
    this.#handles = handles;
    this.#world = world;
  }

  /**
   * @param {any[]} request
   * @returns {unknown[]} the reply
   */
  answer([operation, id, first, second]) {
    const handles = this.#handles;
    if (operation === P.RELEASE) return [RETURNED, handles.release(id)];
    const object = handles.object(id);
    switch (operation) {
      case P.GET:
        return this.#get(object, first === P.ITERATOR_KEY ? Symbol.iterator : String(first));
      case P.CALL:
        return this.#call(object, first === null ? undefined : handles.object(first), second);
      case P.SET:
        return [RETURNED, this.#set(object, String(first), handles.decode(second))];
      case P.CONSTRUCT:
        membrane.checkConstructor(object);
        return [RETURNED, handles.encode(this.#world.construct(object, this.#arguments(first)))];
      case P.HAS:
        return [RETURNED, this.#has(object, String(first), second)];
      case P.KEYS:
        return [RETURNED, Object.keys(object).filter((key) => !membrane.isPrivate(key))];
      case P.DELETE:
        return [RETURNED, this.#delete(object, String(first))];
      case P.PROTOTYPE:
        return [RETURNED, this.#prototype(object)];
      default:
        return [RETURNED, this.#isScriptsField(object, String(first))];
    }
  }

  /**
   * @param {any} object
   * @param {string | symbol} key
   */
  #get(object, key) {
    if (membrane.isPrivate(key)) {
      const fields = this.#privateFields.get(object);
      const name = String(key);
      return [RETURNED, fields?.has(name) ? this.#handles.encode(fields.get(name)) : [P.INHERITED]];
    }
    const holder = membrane.holderOf(object, key);
    if (!holder) return [RETURNED, [P.INHERITED]];
    const value = this.#world.read(object, key);
    let scope = 0;
    if (typeof value === "function" && !this.#handles.isGuests(value)) {
      membrane.noteOrigin(value, holder, key);
      if (holder !== object && Object.getOwnPropertyDescriptor(holder, key)?.value) scope = P.FOR_CLASS;
    }
    if (!scope && this.#world.isConstant(object, key, value)) scope = P.FOR_OBJECT;
    return [RETURNED, this.#handles.encode(value), scope];
  }

  /**
   * @param {any} object
   * @param {string} key
   * @param {unknown} value
   */
  #set(object, key, value) {
    if (membrane.isPrototype(object)) throw membrane.refusal("Changing a prototype");
    if (!membrane.isPrivate(key)) return this.#world.write(object, key, value);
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
    if (!membrane.isPrivate(key)) return this.#world.remove(object, key);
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
    return !(key in object) || this.#handles.isGuests(Object.getOwnPropertyDescriptor(object, key)?.value);
  }

  /**
   * One of Cesium's, or the name of a class that the interpreter has its own of.
   * @param {object} object
   */
  #prototype(object) {
    const prototype = Object.getPrototypeOf(object);
    if (!prototype || !membrane.isPrototype(prototype)) return "Object";
    const type = prototype.constructor;
    return membrane.isNative(type) && !Object.hasOwn(Intl, type.name) ? type.name : this.#handles.encode(prototype);
  }

  /**
   * @param {any} list
   * @returns {any[]}
   */
  #arguments(list) {
    return list.slice(1).map((/** @type {unknown} */ wire) => this.#handles.decode(wire));
  }

  /**
   * @param {Function} callee
   * @param {any} self
   * @param {any[]} list
   */
  #call(callee, self, list) {
    membrane.checkConstructor(callee);
    const args = this.#arguments(list);
    const copies = args.map((value, i) => (isCopy(list[i + 1]) ? shallowCopy(value) : undefined));
    const result = this.#world.call(this.#current(callee, self), membrane.receiverFor(callee, self), args);
    const index = args.findIndex((value, i) => copies[i] && value === result);
    const reply = [RETURNED, index < 0 ? this.#handles.encode(result) : [P.ARGUMENT, index]];
    const changes = copies.flatMap((before, i) => {
      const members = before ? this.#changes(before, args[i]) : [];
      return members.length ? [[i, members]] : [];
    });
    return changes.length ? [...reply, changes] : reply;
  }

  /**
   * The guest remembers methods by class, but Cesium replaces them on an object that it destroys.
   * @param {Function} callee
   * @param {any} self
   * @returns {Function}
   */
  #current(callee, self) {
    const destroyed = self !== undefined && Object.hasOwn(self, "isDestroyed") && !membrane.isPrototype(self);
    const key = destroyed && membrane.nameOf(callee);
    const own = key && !this.#handles.isGuests(self[key]) && self[key];
    return typeof own === "function" ? own : callee;
  }

  /**
   * What a call did to an argument that was a copy, as a result parameter is.
   * @param {any} before
   * @param {any} after
   */
  #changes(before, after) {
    const isList = Array.isArray(after);
    const keys = isList || ArrayBuffer.isView(after) ? [.../** @type {any[]} */ (after).keys(), "length"] : Object.keys(after);
    const changed = keys.filter((key) => !Object.is(before[key], after[key]) && !membrane.isPrivate(String(key)));
    const places = new Map(isList && changed.length ? before.map((/** @type {unknown} */ item, /** @type {number} */ i) => [item, i]) : []);
    return changed.map((key) => {
      const moved = typeof after[key] === "object" && places.has(after[key]);
      return [key, moved ? [P.ARGUMENT, places.get(after[key])] : this.#handles.encode(after[key])];
    });
  }
}

/** @param {any} wire */
function isCopy(wire) {
  if (typeof wire !== "object" || wire === null) return false;
  return !Array.isArray(wire) || wire[0] === P.LIST || wire[0] === P.TYPED;
}

/** @param {any} value */
function shallowCopy(value) {
  return Array.isArray(value) || ArrayBuffer.isView(value) ? /** @type {any[]} */ (value).slice() : { ...value };
}
