// One sandboxed iframe, the channel to it, and the watchdog that abandons it when it stops answering.
import { Channel } from "./channel.js";

const TICK_MS = 250;
// A script is interrupted well before this, unless it is stuck inside one call to Cesium.
const SCRIPT_PATIENCE_MS = 8000;
// Compiling shaders without a graphics card can take many seconds.
const RENDER_PATIENCE_MS = 30_000;
const STATIC_PATH = new URL("..", import.meta.url).pathname;

/** A call fails with this error when its frame is abandoned. */
export class FrameLost extends Error {}

export class WatchedFrame {
  element = document.createElement("iframe");
  /** Rejects, with a message for users, if the globe cannot start. @type {Promise<Channel>} */
  ready;
  #channel;
  #timer = 0;
  /** How long the frame has not answered. It is counted in ticks, so that a sleeping laptop is not taken for a hang. */
  #silentMs = 0;
  #pinged = false;
  /** The layer whose script is running, as the frame last reported it. @type {unknown} */
  #running = null;
  #onLost;

  /**
   * @param {string} url
   * @param {Channel["methods"]} methods what the frame may call
   * @param {(loss: { hung: boolean, running: unknown }) => void} onLost
   */
  constructor(url, methods, onLost) {
    this.#onLost = onLost;
    const { port1, port2 } = new MessageChannel();
    this.#channel = new Channel(port1, {
      ...methods,
      download,
      running: (id) => this.#heard(id),
      broken: () => onLost({ hung: false, running: null }),
    });
    // The frame may keep its origin only on a separate host, where that gives it none of the app's cookies.
    const ownHost = new URL(url, location.href).hostname !== location.hostname;
    this.element.sandbox.value = ownHost ? "allow-scripts allow-same-origin" : "allow-scripts";
    Object.assign(this.element, { src: url, title: "3D globe" });
    Object.assign(this.element.style, { display: "block", width: "100%", height: "100%", border: "0" });
    this.ready = this.#start(port2);
  }

  /** @param {string} reason */
  close(reason) {
    clearInterval(this.#timer);
    this.#onLost = () => {};
    this.#channel.close(new FrameLost(reason));
    this.element.remove();
  }

  /** @param {MessagePort} port */
  async #start(port) {
    const greeted = this.#channel.call("ping");
    const loaded = new Promise((resolve) => this.element.addEventListener("load", resolve, { once: true }));
    await Promise.race([loaded, greeted]);
    this.element.contentWindow?.postMessage("connect", "*", [port]);
    // The frame never navigates, so whatever loads next is not the globe.
    this.element.addEventListener("load", () => this.#onLost({ hung: false, running: null }));
    const late = setTimeout(
      () => this.close("The globe did not load. Check your connection and reload the page."),
      RENDER_PATIENCE_MS,
    );
    await greeted.finally(() => clearTimeout(late));
    await this.#channel.call("start");
    this.#timer = window.setInterval(() => this.#tick(), TICK_MS);
    return this.#channel;
  }

  /** @param {unknown} running */
  #heard(running) {
    this.#running = running;
    this.#silentMs = 0;
  }

  #tick() {
    if (this.#pinged) {
      this.#silentMs += TICK_MS;
      const patience = this.#running === null ? RENDER_PATIENCE_MS : SCRIPT_PATIENCE_MS;
      if (this.#silentMs > patience) this.#onLost({ hung: true, running: this.#running });
      return;
    }
    this.#pinged = true;
    this.#channel.call("ping").then(
      () => {
        this.#pinged = false;
        this.#silentMs = 0;
      },
      () => {},
    );
  }
}

/**
 * Fetches one of our static files for the frame, since browsers keep no HTTP cache for an opaque origin.
 * @param {string} url
 */
async function download(url) {
  const { pathname } = new URL(url);
  if (!pathname.startsWith(STATIC_PATH)) throw new Error("Only static files can be fetched.");
  const response = await fetch(new URL(pathname, import.meta.url), { credentials: "omit" });
  if (!response.ok) throw new Error(`${pathname} could not be loaded (${response.status}).`);
  return response.blob();
}
