// Lets the page and the frame call each other's methods over one MessagePort.

export class Channel {
  /** @type {Map<number, { resolve(value: any): void, reject(error: Error): void }>} */
  #waiting = new Map();
  #lastId = 0;
  #port;
  /** What the other side may call. @type {Record<string, (...args: any[]) => unknown>} */
  methods;

  /**
   * @param {MessagePort} port
   * @param {Channel["methods"]} methods
   */
  constructor(port, methods) {
    this.#port = port;
    this.methods = methods;
    port.onmessage = ({ data }) => (data?.method ? this.#serve(data) : this.#settle(data ?? {}));
  }

  /**
   * @param {string} method
   * @param {unknown[]} args
   * @returns {Promise<any>}
   */
  call(method, ...args) {
    return new Promise((resolve, reject) => {
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#port.postMessage({ id: this.#lastId, method, args });
    });
  }

  /**
   * Calls a method without waiting for a reply.
   * @param {string} method
   * @param {unknown[]} args
   */
  tell(method, ...args) {
    this.#port.postMessage({ method, args });
  }

  /** @param {Error} reason what the calls still waiting fail with */
  close(reason) {
    this.#port.close();
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  /** @param {{ id?: number, method: string, args: unknown[] }} message */
  async #serve({ id, method, args }) {
    try {
      if (!Object.hasOwn(this.methods, method)) throw new Error(`Unknown call ${method}.`);
      const value = await this.methods[method](...args);
      if (id) this.#port.postMessage({ id, value });
    } catch (error) {
      if (id) this.#port.postMessage({ id, error: error instanceof Error ? error.message : String(error) });
    }
  }

  /** @param {{ id: number, value?: unknown, error?: unknown }} reply */
  #settle({ id, value, error }) {
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (error === undefined) call?.resolve(value);
    else call?.reject(new Error(String(error)));
  }
}
