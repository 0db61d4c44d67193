import { ApiError } from "../common/api.js";

const RETRY_MS = 3000;

/**
 * Runs `task` one at a time. Calls made during a run share a single further run, which they wait for.
 * @param {() => Promise<void>} task
 * @returns {() => Promise<void>}
 */
export function serial(task) {
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let next = null;
  function start() {
    next = null;
    return (running = task());
  }
  return () => (next ??= running.then(start, start));
}

/**
 * Runs `task` once the calls have paused for `ms`.
 * @param {number} ms
 * @param {() => unknown} task
 */
export function debounce(ms, task) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(task, ms);
  };
}

/**
 * Repeats a request that is safe to repeat, for as long as the server cannot answer it.
 * @template Result
 * @param {() => Promise<Result>} request
 * @param {() => void} [waiting] Called after each failure.
 * @returns {Promise<Result>}
 */
export async function persistently(request, waiting) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof ApiError) || (error.status >= 400 && error.status < 500)) throw error;
      waiting?.();
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
  }
}
