// The host's tables of the objects that cross the bridge. An object keeps one id until the other side drops it.
import { LIMITS, LimitError } from "./policy.js";

export class Handles {
  /**
   * Host objects that the guest refers to, by id. Ids start at 1, and released ones are reused.
   * @type {any[]}
   */
  #objects = [undefined];
  /** @type {Map<object, number>} */
  #ids = new Map();
  /** @type {number[]} */
  #freeIds = [];
  /** @type {Map<object | null, number>} */
  #classIds = new Map();
  /**
   * The proxy for each of the guest's objects, for as long as Cesium holds it.
   * @type {Map<number, WeakRef<object>>}
   */
  #proxies = new Map();
  /** @type {WeakMap<object, number>} */
  #guestIds = new WeakMap();
  #collected = new FinalizationRegistry((/** @type {number} */ id) => this.#forget(id));
  /** @type {number[]} */
  #forgotten = [];
  #guest;

  /** @param {{ makeProxy(id: number, kind: number): object, release(ids: number[]): void }} guest */
  constructor(guest) {
    this.#guest = guest;
  }

  get size() {
    return this.#ids.size;
  }

  /** Whether Cesium holds anything of the script's, and so may call it. */
  get holdsGuestObjects() {
    return this.#proxies.size > 0;
  }

  /** @param {any} value */
  guestId(value) {
    return this.#guestIds.get(value);
  }

  /**
   * Whether a value from the guest is a copy of its plain data.
   * @param {any} value
   */
  isCopy(value) {
    if (typeof value !== "object" || value === null || this.#ids.has(value) || this.#guestIds.has(value))
      return false;
    return (
      Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype || ArrayBuffer.isView(value)
    );
  }

  /** @param {number} id */
  object(id) {
    const object = this.#objects[id];
    if (object === undefined) throw new TypeError("That object no longer exists.");
    return object;
  }

  /** @param {object} object */
  idOf(object) {
    let id = this.#ids.get(object);
    if (id !== undefined) return id;
    if (this.size >= LIMITS.handles) {
      throw new LimitError(
        `The script holds more than ${LIMITS.handles.toLocaleString("en")} Cesium objects.`,
      );
    }
    id = this.#freeIds.pop() ?? this.#objects.length;
    this.#ids.set(object, id);
    this.#objects[id] = object;
    return id;
  }

  /** @param {object} object */
  classIdOf(object) {
    const prototype = Object.getPrototypeOf(object);
    if (!this.#classIds.has(prototype)) this.#classIds.set(prototype, this.#classIds.size);
    return Number(this.#classIds.get(prototype));
  }

  /** @param {number[]} ids */
  release(ids) {
    for (const id of ids) {
      if (!this.#ids.delete(this.#objects[id])) continue;
      this.#objects[id] = undefined;
      this.#freeIds.push(id);
    }
  }

  clear() {
    this.#objects = [undefined];
    this.#ids.clear();
  }

  /**
   * @param {number} id
   * @param {number} kind
   */
  proxy(id, kind) {
    let proxy = this.#proxies.get(id)?.deref();
    if (proxy) return proxy;
    proxy = this.#guest.makeProxy(id, kind);
    this.#proxies.set(id, new WeakRef(proxy));
    this.#guestIds.set(proxy, id);
    this.#collected.register(proxy, id);
    return proxy;
  }

  /** @param {number} id */
  #forget(id) {
    if (this.#forgotten.push(id) > 1) return;
    setTimeout(() => {
      // The guest may have sent an object again since its proxy was collected.
      const ids = this.#forgotten.splice(0).filter((each) => !this.#proxies.get(each)?.deref());
      for (const each of ids) this.#proxies.delete(each);
      this.#guest.release(ids);
    });
  }
}
