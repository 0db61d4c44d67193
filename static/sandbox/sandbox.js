// One script in its interpreter: entering it within its limits, and standing in for its functions and objects.
import { Handles, LimitError, errorLines } from "./handles.js";
import { GuestFailure, Interpreter } from "./interpreter.js";
import { isPrivate } from "./membrane.js";
import { Operations } from "./operations.js";
import { LIMITS } from "./policy.js";
import * as P from "./protocol.js";

const TOO_DEEP = "The script's calls are nested too deeply; a function may be calling itself without end.";
const TOO_BIG = `The script used more than ${LIMITS.memoryBytes / 2 ** 20} MB of memory.`;

/**
 * @typedef {object} Owner
 * @property {(error: unknown, line: number | null) => void} onError an error that no script code could catch
 * @property {(running: boolean) => void} onActivity
 * @property {(callback: Function) => boolean} isMuted whether a call to it should be skipped for now
 */

export class Sandbox {
  /** @type {Interpreter | undefined} */
  #interpreter;
  #handles;
  #operations;
  #owner;
  #depth = 0;
  #enteredAt = 0;
  /** Time spent since the event loop last turned, so that a chain of promises counts as one entry. */
  #spentMs = 0;
  #limitMs = LIMITS.startMs;
  /** @type {LimitError | undefined} */
  #exceeded;
  /** Ids of the host promises that the guest waits for. */
  #awaited = new Set();

  /**
   * @param {import("./operations.js").World} world
   * @param {Owner} owner
   */
  constructor(world, owner) {
    this.#owner = owner;
    this.#handles = new Handles({
      outward: (value) => world.outward(value),
      inward: (value) => world.inward(value),
      forward: (id, promise) => this.#forward(id, promise),
      represent: (id, kind) => this.#represent(id, kind),
      release: (ids) => this.#ask([P.RELEASE, ids]),
    });
    this.#operations = new Operations(this.#handles, world);
  }

  get usage() {
    return { handles: this.#handles.size, memoryBytes: this.#interpreter?.memoryBytes ?? 0 };
  }

  /** @param {unknown} value */
  isScripts(value) {
    return this.#handles.isGuests(value);
  }

  /**
   * Resolves when the script's body has ended. If it throws, the owner is told instead.
   * @param {import("./interpreter.js").Engine} engine
   * @param {string} source
   * @param {object} services what guest/globals.js builds the script's globals from
   * @returns {Promise<void>}
   */
  async run(engine, source, services) {
    const interpreter = await Interpreter.create(engine, {
      answer: (request) => this.#answer(request),
      shouldStop: () => this.#shouldStop(),
    });
    this.#interpreter = interpreter;
    await new Promise((finished) => {
      const failed = (/** @type {unknown} */ error, /** @type {number | null} */ line) => this.#fail(error, line);
      this.#ask([P.START, this.#handles.encode({ ...services, finished: () => finished(undefined), failed })]);
      this.#enter(() => interpreter.start(source));
    });
    this.#limitMs = LIMITS.callbackMs;
  }

  /** Whether anything could still wake the script. */
  get canWake() {
    return this.#awaited.size > 0 || this.#handles.holdsGuestObjects || Boolean(this.#interpreter?.hasJobs);
  }

  /** From now on the script's functions do nothing. */
  dispose() {
    this.#interpreter = undefined;
    this.#handles.clear();
  }

  /**
   * @param {any} error
   * @param {number | null} line
   */
  #fail(error, line) {
    const text = error instanceof Error ? error.message : "";
    // With no memory left for an error, QuickJS throws null.
    const full = error === null && this.usage.memoryBytes > LIMITS.memoryBytes * 0.9;
    if (full || /out of memory|string too long|invalid string length/i.test(text)) error = new LimitError(TOO_BIG);
    else if (/stack overflow|call stack size/i.test(text)) error = new LimitError(TOO_DEEP);
    this.#owner.onError(this.#exceeded ?? error, line ?? errorLines.get(error) ?? null);
  }

  #shouldStop() {
    if (this.#spentMs + performance.now() - this.#enteredAt > this.#limitMs) {
      const message = `The script ran for more than ${this.#limitMs / 1000} s without a pause; a loop may never end.`;
      this.#exceeded ??= new LimitError(message);
    }
    return Boolean(this.#exceeded) || !this.#interpreter;
  }

  /**
   * Runs guest code. What escapes from the interpreter itself ends the script.
   * @template T
   * @param {(interpreter: Interpreter) => T} work
   */
  #enter(work) {
    const interpreter = this.#interpreter;
    if (!interpreter) return undefined;
    if (this.#depth++ === 0) {
      this.#owner.onActivity(true);
      this.#enteredAt = performance.now();
    }
    try {
      const result = work(interpreter);
      if (this.#shouldStop() && this.#exceeded) throw this.#exceeded;
      return result;
    } catch (error) {
      if (this.#interpreter) this.#fail(error, error instanceof GuestFailure ? P.lineIn(error.stack) : null);
      this.dispose();
      return undefined;
    } finally {
      if (--this.#depth === 0) this.#leave();
    }
  }

  #leave() {
    if (this.#spentMs === 0) setTimeout(() => (this.#spentMs = 0));
    this.#spentMs += performance.now() - this.#enteredAt || Number.MIN_VALUE;
    this.#owner.onActivity(false);
    if (this.#interpreter?.hasJobs) queueMicrotask(() => this.#runJobs());
  }

  #runJobs() {
    this.#enter((interpreter) => {
      while (interpreter.hasJobs && !this.#shouldStop()) interpreter.runJob();
    });
  }

  /** @param {string} request */
  #answer(request) {
    try {
      // Checked here too, as a loop of slow Cesium calls rarely gives the interpreter cause to ask.
      if (this.#shouldStop()) throw this.#exceeded ?? new Error("The layer has been removed.");
      return JSON.stringify(this.#operations.answer(JSON.parse(request)));
    } catch (error) {
      if (!(error instanceof LimitError)) return JSON.stringify([P.THREW, this.#encodeThrown(error)]);
      this.#exceeded = error;
      return JSON.stringify([P.THREW, error.message]);
    }
  }

  /** @param {unknown} error */
  #encodeThrown(error) {
    try {
      return this.#handles.encode(error);
    } catch (refusal) {
      return String(refusal);
    }
  }

  /**
   * The guest's answer. What it throws goes back through Cesium to the script if the script is the caller,
   * and otherwise to the owner: Cesium stops rendering when a callback throws.
   * @param {unknown[]} request
   */
  #ask(request) {
    const text = this.#enter((interpreter) => interpreter.ask(JSON.stringify(request)));
    if (!text || !this.#interpreter) return undefined;
    const [status, wire, line] = JSON.parse(text);
    const value = this.#handles.decode(wire);
    if (status === P.RETURNED) return value;
    if (this.#depth > 0) throw value;
    return void this.#fail(value, line);
  }

  /**
   * @param {number} id
   * @param {Promise<unknown>} promise
   */
  #forward(id, promise) {
    if (this.#awaited.has(id)) return;
    this.#awaited.add(id);
    const settle = (/** @type {boolean} */ fulfilled, /** @type {unknown} */ wire) => {
      this.#awaited.delete(id);
      this.#ask([P.SETTLE, id, fulfilled, wire]);
    };
    promise
      .then((value) => this.#handles.encode(value))
      .then(
        (wire) => settle(true, wire),
        (error) => settle(false, this.#encodeThrown(error)),
      );
  }

  /**
   * @param {number} id
   * @param {number} kind
   * @returns {object}
   */
  #represent(id, kind) {
    if (kind === P.FUNCTION) return this.#callback(id);
    if (kind !== P.PROMISE) return this.#reference(id, kind === P.ARRAY ? [] : {});
    return new Promise((resolve, reject) => {
      /** @type {Record<string, (value: unknown) => void>} */
      const settlers = { resolve: (value) => resolve(value), reject: (error) => reject(error) };
      this.#ask([P.WATCH, id, this.#handles.encode(settlers)]);
    });
  }

  /** @param {number} id */
  #callback(id) {
    const encode = (/** @type {unknown} */ value) => this.#handles.encode(value);
    const invoke = (/** @type {unknown} */ receiver, /** @type {unknown[]} */ args) => {
      if (!this.#interpreter || this.#owner.isMuted(callback)) return undefined;
      const result = this.#ask([P.CALL, id, encode(receiver === globalThis ? undefined : receiver), args.map(encode)]);
      // Nobody awaits an async event handler.
      if (result instanceof Promise && this.#depth === 0) result.catch((error) => this.#fail(error, null));
      return result;
    };
    /** @this {unknown} */
    function callback(/** @type {unknown[]} */ ...args) {
      return invoke(this, args);
    }
    return callback;
  }

  /**
   * A live view of one of the script's objects.
   * @param {number} id
   * @param {object} target keeps what Cesium stores on the object for itself
   */
  #reference(id, target) {
    const isLocal = (/** @type {string | symbol} */ key) => typeof key === "symbol" || Object.hasOwn(target, key) && key !== "length";
    const get = (/** @type {object} */ _, /** @type {string | symbol} */ key) =>
      isLocal(key) ? Reflect.get(target, key) : this.#ask([P.GET, id, key]);
    return new Proxy(target, {
      get,
      set: (_, key, value) =>
        typeof key === "symbol" || isPrivate(key)
          ? Reflect.set(target, key, value)
          : Boolean(this.#ask([P.SET, id, key, this.#handles.encode(value)]) ?? true),
      has: (_, key) => (isLocal(key) ? key in target : Boolean(this.#ask([P.HAS, id, key, false]))),
      deleteProperty: (_, key) => (isLocal(key) ? Reflect.deleteProperty(target, key) : this.#ask([P.DELETE, id, key])),
      ownKeys: () => [...new Set([...(this.#ask([P.KEYS, id]) ?? []), ...Reflect.ownKeys(target)])],
      getOwnPropertyDescriptor: (_, key) => {
        if (key in target || isLocal(key)) return Reflect.getOwnPropertyDescriptor(target, key);
        if (!this.#ask([P.HAS, id, key, true])) return undefined;
        return { value: get(target, key), writable: true, enumerable: true, configurable: true };
      },
    });
  }
}
