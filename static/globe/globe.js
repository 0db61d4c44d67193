// The page's handle on the globe. Everything that the frame says is untrusted.
import { checkedError, checkedJson, checkedResult, count, text } from "./untrusted.js";
import { FrameLost, WatchedFrame } from "./watched-frame.js";

const LEVELS = ["log", "info", "warn", "error"];
const EARLY_MS = 10_000;
/** The WebGL context may be lost this many times in a minute before the newest layer is blamed. */
const BLAMELESS_LOSSES = 2;
const HUNG = "The layer froze the globe, which has been restarted without it.";

/**
 * @typedef {{ message: string, line: number | null, cause: "script" | "render" | "limit" | "network" | "ion" }} LayerError
 * @typedef {{ ok: boolean, entityCount: number, ms: number, error: LayerError | null }} LayerResult
 * @typedef {LayerSpec & { addedAt: number, starting: boolean, blamed?: boolean }} Entry
 */

/**
 * @typedef {object} LayerSpec
 * @property {string} id
 * @property {string} kind one of those in kinds/index.js
 * @property {string} source
 * @property {boolean} [visible]
 * @property {number} [opacity] from 0 to 1
 * @property {string | null} [now] the scenario time of this version, in ISO 8601. The default is the real time.
 * @property {boolean} [focus] false for a layer that is being restored, which leaves the camera alone
 * @property {boolean} [present] whether to bring it into view and start its clock. The default is `focus`.
 */

/** Events: "layer-error", "console", "view", "file-drag", "rebuilt". docs/sandbox.md describes them. */
export class Globe extends EventTarget {
  /** Rejects, with a message for users, if the globe cannot start. @type {Promise<void>} */
  ready;
  #container;
  #options;
  #frame;
  /** The channel, once the frame has started and has its layers back. */
  #channel;
  /** The layers, kept so that a rebuilt frame can be given them again. @type {Map<string, Entry>} */
  #layers = new Map();
  /** @type {unknown} */
  #view;
  /** @type {string[]} */
  #order = [];
  /** @type {string | undefined} */
  #scenarioTime;
  /** @type {number[]} */
  #lostAt = [];

  /**
   * @param {HTMLElement} container
   * @param {{ frameUrl: string, geo: (layer: string, name: string, args: any[]) => Promise<unknown> }} options
   */
  constructor(container, options) {
    super();
    this.#container = container;
    this.#options = options;
    this.#frame = this.#open();
    this.#channel = this.#frame.ready;
    this.ready = this.#channel.then(() => {});
  }

  /**
   * Replaces any layer with the same id, and takes its place in the order.
   * @param {LayerSpec} spec
   * @returns {Promise<LayerResult>}
   */
  async addLayer({ id, kind, source, visible = true, opacity = 1, now, focus = true, present = focus }) {
    checkOpacity(opacity);
    if (now) checkTime(now);
    const channel = await this.#channel;
    /** @type {Entry} */
    const entry = { id, kind, source, visible, opacity, now, addedAt: performance.now(), starting: true };
    this.#layers.set(id, entry);
    try {
      const result = checkedResult(await channel.call("addLayer", { ...entry, focus, present }));
      if (!result.ok && this.#layers.get(id) === entry) this.#layers.delete(id);
      return result;
    } catch (error) {
      if (!(error instanceof FrameLost)) throw error;
      if (!entry.blamed) return await this.addLayer({ ...entry, focus, present });
      const ms = performance.now() - entry.addedAt;
      return { ok: false, entityCount: 0, ms, error: { message: HUNG, line: null, cause: "limit" } };
    } finally {
      Object.assign(entry, { addedAt: performance.now(), starting: false });
    }
  }

  /** @param {string} id */
  async removeLayer(id) {
    await this.#channel;
    this.#layers.delete(id);
    await this.#call("removeLayer", id);
  }

  /**
   * Showing a layer that was switched off runs it again.
   * @param {string} id
   * @param {boolean} visible
   */
  async showLayer(id, visible) {
    await this.#channel;
    const entry = this.#layers.get(id);
    if (!entry) return;
    entry.visible = visible;
    if (!entry.blamed) return void (await this.#call("showLayer", id, visible));
    if (!visible) return;
    const { error } = await this.addLayer({ ...entry, focus: false });
    if (!error) return;
    this.#layers.set(id, entry);
    this.#emit("layer-error", { id, error, off: true, early: false });
  }

  /**
   * @param {string} id
   * @param {number} opacity from 0 to 1
   */
  async setOpacity(id, opacity) {
    checkOpacity(opacity);
    await this.#channel;
    const entry = this.#layers.get(id);
    if (!entry) return;
    entry.opacity = opacity;
    await this.#call("setOpacity", id, opacity);
  }

  /**
   * No script runs again. A layer that is added later takes the place that its id has here, or else goes on top.
   * @param {string[]} ids bottom first
   */
  async setOrder(ids) {
    this.#order = [...ids];
    await this.#call("setOrder", this.#order);
  }

  /**
   * Sets where the clock stands when no layer or saved view sets it.
   * @param {string | null} time in ISO 8601, or null while the conversation has none
   */
  async setScenarioTime(time) {
    if (!time) return;
    checkTime(time);
    this.#scenarioTime = time;
    await this.#call("setScenarioTime", time);
  }

  /** @param {string} id of a layer that was added without `present` */
  async presentLayer(id) {
    await this.#call("presentLayer", id);
  }

  /** @param {string} id */
  async zoomTo(id) {
    await this.#call("zoomTo", id);
  }

  /**
   * Counts a layer's entities after the next frame. For a script, they are those in its `viewer.entities`.
   * @param {string} id
   */
  async countEntities(id) {
    return count(await this.#call("countEntities", id));
  }

  /** The camera, clock, lighting and base map, as JSON. */
  async getView() {
    return checkedJson(await this.#call("getView"));
  }

  /** @param {unknown} view */
  async setView(view) {
    this.#view = view;
    await this.#call("setView", view);
  }

  /** @param {import("./frame/viewer/camera.js").Destination} destination */
  async flyTo(destination) {
    await this.#call("flyTo", destination);
  }

  /** @param {{ playing?: boolean, multiplier?: number, time?: string }} clock */
  async setClock(clock) {
    await this.#call("setClock", clock);
  }

  /** @param {boolean} enabled */
  async setLighting(enabled) {
    await this.#call("setLighting", enabled);
  }

  /** @param {string} name */
  async setBaseMap(name) {
    // A restarting frame gets the saved view after its layers, and that must not bring the old map back.
    if (this.#view) this.#view = { ...this.#view, baseMap: name };
    await this.#call("setBaseMap", name);
  }

  /** The camera, the clock, the selection and each layer's entities, for the chat model. */
  async describe() {
    return checkedJson(await this.#call("describe"));
  }

  /**
   * A data URL, taken once the camera is at rest.
   * @param {{ width?: number, type?: string }} [options]
   */
  async screenshot(options = {}) {
    const url = String(await this.#call("screenshot", options));
    if (!/^data:image\/(png|jpeg|webp);base64,/.test(url)) throw new Error("The globe gave no picture.");
    return url;
  }

  destroy() {
    this.#stop("The globe has been closed.");
  }

  /** @param {string} reason */
  #stop(reason) {
    this.#frame.close(reason);
    this.#channel = Promise.reject(new Error(reason));
    for (const promise of [this.#channel, this.ready]) promise.catch(() => {});
  }

  /**
   * @param {string} method
   * @param {unknown[]} args
   * @returns {Promise<unknown>}
   */
  async #call(method, ...args) {
    const channel = await this.#channel;
    return channel.call(method, ...args).catch((error) => {
      if (error instanceof FrameLost) return this.#call(method, ...args);
      throw error;
    });
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #open() {
    /** @type {import("./channel.js").Channel["methods"]} */
    const methods = {
      geo: async (id, name, args) => {
        if (!this.#layers.has(id)) throw new Error("The layer has been removed.");
        return JSON.stringify(
          (await this.#options.geo(id, text(name), Array.from(JSON.parse(args)))) ?? null,
        );
      },
      layerError: (id, error, off) => this.#report(this.#layers.get(id), checkedError(error), off === true),
      console: (id, level, line) => {
        if (this.#layers.has(id) && LEVELS.includes(level))
          this.#emit("console", { id, level, text: text(line) });
      },
      view: (view) => this.#emit("view", (this.#view = checkedJson(view))),
      fileDrag: () => this.#emit("file-drag"),
      openLink,
    };
    const frame = new WatchedFrame(this.#options.frameUrl, methods, (loss) => this.#rebuild(loss));
    this.#container.append(frame.element);
    return frame;
  }

  /**
   * @param {Entry | undefined} entry
   * @param {LayerError} error
   * @param {boolean} off whether the layer has been switched off
   */
  #report(entry, error, off) {
    if (!entry) return;
    entry.blamed ||= off;
    this.#emit("layer-error", { id: entry.id, error, off, early: isEarly(entry) });
  }

  /** @param {{ hung: boolean, running: unknown }} loss */
  #rebuild({ hung, running }) {
    const now = performance.now();
    if (!hung) this.#lostAt = [...this.#lostAt.filter((time) => now - time < 60_000), now];
    // If no script was running, the newest visible layer is the suspect.
    const shown = [...this.#layers.values()].filter((entry) => entry.visible && !entry.blamed);
    const suspect = this.#layers.get(String(running)) ?? shown.sort((a, b) => a.addedAt - b.addedAt).at(-1);
    if (hung || this.#lostAt.length > BLAMELESS_LOSSES) {
      if (!suspect && !hung) return this.#stop("The globe keeps failing. Reload the page.");
      this.#blame(suspect);
    }
    this.restart();
  }

  /** Loads the frame again, with the maps and origins now allowed, and gives it back its layers and view. */
  restart() {
    this.#frame.close("The globe was restarted.");
    this.#frame = this.#open();
    const settled = [...this.#layers.values()].filter((entry) => !entry.starting && !entry.blamed);
    this.#channel = this.#frame.ready.then((channel) => this.#restore(channel, settled));
    this.#channel.catch(() => {});
  }

  /** @param {Entry | undefined} entry */
  #blame(entry) {
    if (!entry?.starting) return this.#report(entry, { message: HUNG, line: null, cause: "limit" }, true);
    entry.blamed = true;
    this.#layers.delete(entry.id);
  }

  /**
   * @param {import("./channel.js").Channel} channel
   * @param {Entry[]} entries
   */
  #restore(channel, entries) {
    channel.tell("setOrder", this.#order);
    if (this.#scenarioTime) channel.tell("setScenarioTime", this.#scenarioTime);
    const restored = entries.map(async (entry) => {
      const { error } = checkedResult(await channel.call("addLayer", { ...entry, focus: false }));
      if (error) this.#report(entry, error, true);
    });
    Promise.all(restored)
      .then(() => this.#view && channel.call("setView", this.#view))
      .then(
        () => this.#emit("rebuilt"),
        () => {},
      );
    return channel;
  }
}

/** @param {number} opacity */
function checkOpacity(opacity) {
  if (typeof opacity !== "number" || !(opacity >= 0 && opacity <= 1))
    throw new RangeError(`A layer's opacity must be a number from 0 to 1, not ${opacity}.`);
}

/** @param {string} time */
function checkTime(time) {
  if (Number.isNaN(Date.parse(time))) throw new RangeError(`The scenario time "${time}" is not an ISO 8601 time.`);
}

/** @param {Entry} entry */
function isEarly(entry) {
  return entry.starting || performance.now() - entry.addedAt < EARLY_MS;
}

/**
 * Opens a link that the user has just clicked in the frame. The frame's sandbox lets it open no window itself.
 * @param {string} url
 */
function openLink(url) {
  if (navigator.userActivation.isActive && /^https?:\/\//.test(url))
    open(url, "_blank", "noopener,noreferrer");
}
