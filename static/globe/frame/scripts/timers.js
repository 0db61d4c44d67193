// A script's timers. They end with its layer, and wait while it is hidden.
import { LIMITS, LimitError } from "../../../sandbox/policy.js";

export class Timers {
  /** The function that cancels each timer, by id. @type {Map<number, () => void>} */
  #active = new Map();
  /** The timers that came due while the layer was hidden. @type {Map<number, () => void>} */
  #due = new Map();
  #paused = false;
  #lastId = 0;

  get size() {
    return this.#active.size;
  }

  /** The timer functions, under the global names that the script uses. */
  get globals() {
    const clear = (/** @type {number} */ id) => this.#clear(id);
    /** @type {Record<string, (...args: any[]) => unknown>} */
    const globals = {
      setTimeout: (callback, delay, ...args) =>
        this.#add(callback, args, false, (fire) => setTimeout(fire, delay), clearTimeout),
      setInterval: (callback, delay, ...args) =>
        this.#add(callback, args, true, (fire) => setInterval(fire, delay), clearInterval),
      requestAnimationFrame: (callback) =>
        this.#add(callback, null, false, requestAnimationFrame, cancelAnimationFrame),
      clearTimeout: clear,
      clearInterval: clear,
      cancelAnimationFrame: clear,
    };
    return globals;
  }

  /** @param {boolean} paused */
  pause(paused) {
    this.#paused = paused;
    if (!paused) for (const fire of this.#due.values()) fire();
  }

  clearAll() {
    for (const id of this.#active.keys()) this.#clear(id);
  }

  /**
   * @param {unknown} callback
   * @param {unknown[] | null} args null to pass the time, as `requestAnimationFrame` does
   * @param {boolean} repeats
   * @param {(fire: () => void) => any} schedule
   * @param {(handle: any) => void} cancel
   */
  #add(callback, args, repeats, schedule, cancel) {
    if (typeof callback !== "function") throw new TypeError("A timer needs a function to call.");
    if (this.size >= LIMITS.timers)
      throw new LimitError(`The script has more than ${LIMITS.timers} timers running.`);
    const id = ++this.#lastId;
    const fire = () => {
      if (this.#paused) return void this.#due.set(id, fire);
      this.#due.delete(id);
      if (!repeats) this.#active.delete(id);
      callback(...(args ?? [performance.now()]));
    };
    const handle = schedule(fire);
    this.#active.set(id, () => cancel(handle));
    return id;
  }

  /** @param {number} id */
  #clear(id) {
    this.#active.get(id)?.();
    this.#active.delete(id);
    this.#due.delete(id);
  }
}
