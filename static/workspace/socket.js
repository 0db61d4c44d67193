import { ApiError, UNREACHABLE } from "../common/api.js";

const NOT_FOUND = 4404;
const MAX_RETRY_MS = 5000;
const REPLY_MS = 20_000;

/** A WebSocket of JSON frames that reconnects by itself and pairs requests with their replies. */
export class Socket {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #waiting = new Map();
  #lastRef = 0;
  #failures = 0;
  #path;
  #listener;

  /**
   * @param {string} path
   * @param {{ frame(frame: any): void, closed(): void }} listener
   *   `closed` is also called after each failed attempt to connect, so that a page can poll meanwhile.
   */
  constructor(path, listener) {
    this.#path = path;
    this.#listener = listener;
    this.#connect();
  }

  get open() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * Sends a request, which needs the socket to be `open`, and resolves to the reply frame. If no reply
   * comes, as after a laptop's sleep, the connection is dropped and made again.
   * @param {string} action
   * @param {object} [body]
   */
  request(action, body) {
    const ref = ++this.#lastRef;
    const reply = Promise.withResolvers();
    const timer = setTimeout(() => this.#drop(), REPLY_MS);
    this.#waiting.set(ref, reply);
    this.#socket?.send(JSON.stringify({ ...body, ref, action }));
    return reply.promise.finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(ref);
    });
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${this.#path}`);
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => this.#drop(code);
    this.#socket = socket;
  }

  /** @param {any} frame */
  #receive(frame) {
    // The server opens a socket even to refuse it, so only a frame shows that the connection works.
    this.#failures = 0;
    const reply = this.#waiting.get(frame.ref);
    if (!reply) this.#listener.frame(frame);
    else if (frame.ok) reply.resolve(frame);
    else reply.reject(new ApiError(frame.detail, frame.status));
  }

  /** @param {number} [code] */
  #drop(code) {
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
    for (const reply of this.#waiting.values()) reply.reject(new ApiError(UNREACHABLE));
    this.#listener.closed();
    if (code === NOT_FOUND) return;
    // The socket reconnects even after a logout, since the user may log in again in another tab.
    // The jitter spreads a team's reconnections after a restart.
    const delay = Math.min(500 * 2 ** this.#failures++, MAX_RETRY_MS);
    setTimeout(() => this.#connect(), delay * (0.5 + Math.random() / 2));
  }
}
