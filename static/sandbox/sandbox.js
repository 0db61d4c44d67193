// Runs one script in its interpreter, holds it to its limits, and passes messages both ways.
import { Handles } from "./handles.js";
import { GuestFailure, Interpreter } from "./interpreter.js";
import { Operations, returned } from "./operations.js";
import { LIMITS, LimitError } from "./policy.js";
import * as P from "./protocol.js";
import { callbackFor, promiseFor, viewFor } from "./guest-proxies.js";
import { HostCodec, errorLines } from "./host-codec.js";

const TOO_DEEP = "The script's calls are nested too deeply; a function may be calling itself without end.";
const TOO_BIG = `The script used more than ${LIMITS.memoryBytes / 2 ** 20} MB of memory.`;

/**
 * @typedef {object} Owner
 * @property {(error: unknown, line: number | null, fatal: boolean) => void} onError for an error that the script did not catch
 * @property {(running: boolean) => void} onActivity
 * @property {(callback: Function) => boolean} isMuted whether a call to it should be skipped for now
 */

export class Sandbox {
  /** @type {Interpreter | undefined} */
  #interpreter;
  #handles;
  #codec;
  #operations;
  #owner;
  #depth = 0;
  /** Whether Cesium or a timer called the code that is running. If not, it is the body or what follows an `await`. */
  isInCallback = false;
  /** The first slot of the tape that no unfinished message uses. */
  #free = 1;
  #enteredAt = 0;
  /** Time spent since the event loop last turned, so that a chain of promises counts as one entry. */
  #spentMs = 0;
  #limitMs = LIMITS.startMs;
  /** @type {LimitError | undefined} */
  #exceeded;
  /** Ids of the host promises that the guest waits for. */
  #awaited = new Set();

  /**
   * @param {import("./operations.js").ViewerAccess} access
   * @param {Owner} owner
   */
  constructor(access, owner) {
    this.#owner = owner;
    this.#handles = new Handles({
      makeProxy: (id, kind) => this.#makeProxy(id, kind),
      release: (ids) => this.#ask(P.RELEASE, 0, ids),
    });
    this.#codec = new HostCodec(this.#handles, {
      outward: (value) => access.outward(value),
      inward: (value) => access.inward(value),
      forward: (id, promise) => this.#forward(id, promise),
    });
    this.#operations = new Operations(this.#handles, access);
  }

  get usage() {
    return { handles: this.#handles.size, memoryBytes: this.#interpreter?.memoryBytes ?? 0 };
  }

  /** @param {unknown} value */
  isScripts(value) {
    return Boolean(this.#handles.guestId(value));
  }

  /**
   * Resolves when the script's body has ended. If it throws, the owner is told instead.
   * @param {import("./interpreter.js").Engine} engine
   * @param {string} source
   * @param {object} services what guest/globals.js builds the script's globals from
   * @returns {Promise<void>}
   */
  async run(engine, source, services) {
    /** @type {Interpreter} */
    const interpreter = await Interpreter.take(engine, {
      answer: (strings) => this.#answer(interpreter, strings),
      shouldStop: () => this.#shouldStop(),
    });
    this.#interpreter = interpreter;
    await new Promise((finished) => {
      /** @type {(error: unknown, line: number, inBody?: boolean) => void} */
      const failed = (error, line, inBody) => this.#fail(error, line, inBody);
      this.#ask(P.START, 0, [{ ...services, finished: () => finished(undefined), failed }]);
      this.#enter(() => interpreter.start(source));
    });
    this.#limitMs = LIMITS.callbackMs;
  }

  /** Whether anything could still wake the script. */
  get canWake() {
    return this.#awaited.size > 0 || this.#handles.holdsGuestObjects || Boolean(this.#interpreter?.hasJobs);
  }

  /** Drops the interpreter. Any of the script's functions that Cesium still holds then do nothing. */
  dispose() {
    this.#interpreter = undefined;
    this.#handles.clear();
  }

  /**
   * @param {any} error
   * @param {number} line 0 if unknown
   */
  #fail(error, line, fatal = false) {
    const text = error instanceof Error ? error.message : "";
    // With no memory left for an error, QuickJS throws null.
    const full = error === null && this.usage.memoryBytes > LIMITS.memoryBytes * 0.9;
    if (full || /out of memory|string too long|invalid string length/i.test(text))
      error = new LimitError(TOO_BIG);
    else if (/stack overflow|call stack size/i.test(text)) error = new LimitError(TOO_DEEP);
    this.#owner.onError(
      this.#exceeded ?? error,
      line || errorLines.get(this.#exceeded ?? error) || null,
      fatal,
    );
  }

  #shouldStop(now = performance.now()) {
    if (this.#spentMs + now - this.#enteredAt > this.#limitMs) {
      const message = `The script ran for more than ${this.#limitMs / 1000} s without a pause; a loop may never end.`;
      this.#exceeded ??= new LimitError(message);
    }
    return Boolean(this.#exceeded) || !this.#interpreter;
  }

  /**
   * Runs guest code. An error that escapes from the interpreter itself ends the script.
   * @template T
   * @param {(interpreter: Interpreter) => T} work
   */
  #enter(work, isCallback = false) {
    const interpreter = this.#interpreter;
    if (!interpreter) return undefined;
    if (this.#depth++ === 0) {
      this.isInCallback = isCallback;
      this.#owner.onActivity(true);
      this.#enteredAt = performance.now();
    }
    try {
      const result = work(interpreter);
      if (this.#shouldStop() && this.#exceeded) throw this.#exceeded;
      return result;
    } catch (error) {
      if (this.#interpreter)
        this.#fail(error, error instanceof GuestFailure ? P.lineIn(error.stack) : 0, true);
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

  /**
   * @param {Interpreter} interpreter
   * @param {string | undefined} strings
   */
  #answer(interpreter, strings) {
    const [outer, began] = [this.#free, performance.now()];
    const start = (this.#free = interpreter.tape[0]);
    try {
      // The time limit is checked here too, since QuickJS seldom polls for interrupts in a loop of slow Cesium calls.
      if (this.#shouldStop(began)) throw this.#exceeded ?? new Error("The layer has been removed.");
      const reply = this.#dispatch(this.#codec.read(interpreter.tape, start, strings));
      return this.#codec.write(interpreter.tape, start, reply);
    } catch (error) {
      if (error instanceof LimitError && !errorLines.has(error)) {
        this.#exceeded = error;
        errorLines.set(error, interpreter.line);
      }
      const thrown = this.#exceeded?.message ?? (error instanceof Error ? error : String(error));
      return this.#codec.write(interpreter.tape, start, { code: P.THREW, number: 0, values: [thrown] });
    } finally {
      this.#free = outer;
      if (this.#depth === 1) this.#enteredAt += Math.max(0, performance.now() - began - LIMITS.longestCallMs);
    }
  }

  /** @param {import("./host-codec.js").Message} request */
  #dispatch(request) {
    const [, text] = request.values;
    if (request.code === P.RELEASE) return returned(this.#handles.release(text.split(",").map(Number)));
    if (request.code === P.DEFINE_NAME) return returned(this.#codec.names.push(text));
    return this.#operations.answer(request);
  }

  /**
   * Sends the guest a request, and returns its answer. An error is rethrown if the script itself is the caller.
   * Otherwise it goes to the owner, because Cesium stops rendering when a callback throws.
   * @param {number} code
   * @param {number} number
   * @param {unknown[]} values
   */
  #ask(code, number, values) {
    const reply = this.#enter((interpreter) => {
      const start = this.#free;
      const strings = interpreter.ask(this.#codec.write(interpreter.tape, start, { code, number, values }));
      return this.#interpreter && this.#codec.read(interpreter.tape, start, strings);
    }, true);
    if (reply?.code !== P.THREW) return reply?.values[0];
    if (this.#depth > 0) throw reply.values[0];
    return void this.#fail(reply.values[0], reply.number);
  }

  /**
   * @param {number} id
   * @param {Promise<unknown>} promise
   */
  #forward(id, promise) {
    if (this.#awaited.has(id)) return;
    this.#awaited.add(id);
    const settle = (/** @type {boolean} */ fulfilled) => (/** @type {unknown} */ value) => {
      this.#awaited.delete(id);
      this.#ask(P.SETTLE, id, [fulfilled, value]);
    };
    promise.then(settle(true), settle(false));
  }

  /**
   * @param {number} id
   * @param {number} kind
   * @returns {object}
   */
  #makeProxy(id, kind) {
    /** @type {import("./guest-proxies.js").Ask} */
    const ask = (code, ...values) => this.#ask(code, id, values);
    if (kind === P.PROMISE) return promiseFor(ask);
    if (kind !== P.FUNCTION) return viewFor(kind === P.ARRAY ? [] : {}, ask);
    return callbackFor((callback, receiver, args) => {
      if (this.#owner.isMuted(callback)) return undefined;
      const result = ask(P.CALL, ...args, receiver === globalThis ? undefined : receiver);
      // Cesium does not await an async event handler, so its rejection is reported here.
      if (result instanceof Promise && this.#depth === 0) result.catch((error) => this.#fail(error, 0));
      return result;
    });
  }
}
