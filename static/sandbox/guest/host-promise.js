// Runs in the interpreter: the promise that stands for one of the host's.

/** It is a subclass so that `await` calls `then`, which tells us whether the script will see a rejection. */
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

  /**
   * @param {any[]} reactions
   * @returns {Promise<any>}
   */
  then(...reactions) {
    this.observed = true;
    return super.then(...reactions);
  }
}
