import { apiText } from "../../common/api.js";
import { apiUrl, readOnly } from "../boot.js";
import { Emitter } from "../emitter.js";
import { LayerConsole } from "../layers/console.js";
import { persistently } from "../timing.js";
import { toastError } from "../widgets/toast.js";
import { loadGlobe } from "./load-globe.js";

/** @import { Globe } from "../../globe/globe.js" */
/** @import { Generation, Run, SceneEntry } from "../types.js" */

/**
 * @typedef {object} Placed One build of one version, on the globe or on its way there.
 * @property {Generation} generation
 * @property {boolean} visible
 * @property {boolean} isNews Whether it is running for the first time, as far as this page knows.
 * @property {boolean} loading
 * @property {Run | null} problem
 * @property {LayerConsole} console
 */

const THUMBNAIL = { width: 480, type: "image/jpeg" };

/** @param {Generation} generation */
const buildOf = ({ id, build }) => `${id}/${build}`;

/**
 * Keeps the globe in step with the conversation's scene, and tells the server what happened on it.
 * "restored" is emitted once the layers that the page opened with are back, and "arrived" after each new one.
 *
 * @extends {Emitter<{ change: void, restored: void, arrived: void }>}
 */
export class Scene extends Emitter {
  /** Rejects, with a message for the user, if there can be no globe. */
  globe;
  #conversation;
  /** @type {Map<string, Placed>} */
  #placed = new Map();
  /** Builds that have run before, so that placing them leaves the camera alone. @type {Set<string>} */
  #seen = new Set();
  #opened = false;
  /** What a read-only viewer has hidden or shown, which only they see. @type {Map<string, boolean>} */
  #ownVisibility = new Map();
  /** Layers reach the globe in the scene's order, whichever downloads first. @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #unavailable = false;

  /** @param {import("../conversation.js").Conversation} conversation */
  constructor(conversation) {
    super();
    this.#conversation = conversation;
    // Cesium would compete with the chat for the connection and the processor, so it comes second.
    const chatDrawn = new Promise((done) => conversation.on("change", done));
    this.globe = chatDrawn.then(() => loadGlobe((layer) => this.#placed.get(layer)?.generation.id));
    conversation.on("change", () => this.#sync());
    this.globe.then(
      (globe) => this.#listenTo(globe),
      () => {
        this.#unavailable = true;
        this.emit("change");
      },
    );
  }

  /** @returns {SceneEntry[]} */
  get entries() {
    const { scene } = this.#conversation.state;
    return scene.map((entry) => ({
      ...entry,
      visible: this.#ownVisibility.get(entry.layer) ?? entry.visible,
    }));
  }

  /** @param {SceneEntry} entry */
  generationOf(entry) {
    return /** @type {Generation} */ (this.#conversation.generations.get(entry.version));
  }

  /** @param {Generation} generation */
  isLoading({ id, layer }) {
    const placed = this.#placed.get(layer);
    return !this.#unavailable && placed?.generation.id === id && placed.loading;
  }

  /** What went wrong here or, failing that, in another visit. @param {Generation} generation */
  problemOf({ layer, run }) {
    return this.#placed.get(layer)?.problem ?? (run?.ok ? null : run);
  }

  /** @param {string} layer */
  consoleOf(layer) {
    return this.#placed.get(layer)?.console.node;
  }

  /**
   * @param {string} layer
   * @param {boolean} visible
   */
  async show(layer, visible) {
    if (!readOnly) return this.#conversation.act("scene", { op: visible ? "show" : "hide", layer });
    this.#ownVisibility.set(layer, visible);
    this.#sync();
    this.emit("change");
  }

  #sync() {
    for (const layer of this.#placed.keys()) {
      if (this.#conversation.entry(layer)) continue;
      this.#placed.delete(layer);
      this.#inTurn((globe) => globe.removeLayer(layer));
    }
    if (this.#opened) return this.entries.forEach((entry) => this.#syncEntry(entry));
    this.#opened = true;
    for (const generation of this.#conversation.generations.values()) {
      if (generation.run || readOnly) this.#seen.add(buildOf(generation));
    }
    Promise.all(this.entries.map((entry) => this.#syncEntry(entry))).then(() => this.emit("restored"));
  }

  /** @param {SceneEntry} entry */
  async #syncEntry(entry) {
    const { layer, visible } = entry;
    const generation = this.generationOf(entry);
    const placed = this.#placed.get(layer);
    // One that was switched off for a fault could freeze the globe again, so it runs only when asked to.
    if (!placed && !visible && this.problemOf(generation)) return;
    const isTriedAgain = placed?.problem && visible && !placed.visible;
    if (!placed || isTriedAgain || buildOf(placed.generation) !== buildOf(generation)) {
      return this.#place(generation, visible);
    }
    if (placed.visible !== visible) this.#inTurn((globe) => globe.showLayer(layer, visible));
    placed.visible = visible;
  }

  /**
   * Starts a step after those before it have started. None waits for another to end: a script may take long.
   * @template Result
   * @param {(globe: Globe) => Promise<Result> | undefined} step
   * @param {Promise<unknown>} [needs]
   * @returns {Promise<Result | undefined>}
   */
  #inTurn(step, needs) {
    this.#turn = Promise.allSettled([this.#turn, needs]);
    return this.#turn
      .then(() => this.globe)
      .then(step)
      .catch((error) => void (this.#unavailable || toastError(error)));
  }

  /**
   * @param {Generation} generation
   * @param {boolean} visible
   */
  async #place(generation, visible) {
    const { id, layer, kind, run } = generation;
    const isNews = !this.#seen.has(buildOf(generation));
    this.#seen.add(buildOf(generation));
    /** @type {Placed} */
    const placed = { generation, visible, isNews, loading: true, problem: null, console: new LayerConsole() };
    const isCurrent = () => this.#placed.get(layer) === placed;
    this.#placed.set(layer, placed);
    // A version that has been withdrawn meanwhile has no artifact, and the next change will remove it.
    const download = persistently(() => apiText("GET", apiUrl(`generations/${id}/artifact`))).catch(
      () => null,
    );
    const result = await this.#inTurn(async (globe) => {
      const source = await download;
      if (source === null || !isCurrent()) return;
      return globe.addLayer({ id: layer, kind, source, visible, focus: isNews && visible });
    }, download);
    if (result && isCurrent()) {
      const details = { entity_count: result.entityCount, ms: result.ms, late: !isNews };
      // Loading shows that a download or a frame works now, but not that a callback does.
      const isChange = !run || (!run.ok && run.cause !== "script");
      if (result.error) await this.#failed(placed, result.error, details);
      else if (isChange) await this.#succeeded(placed, details);
    }
    placed.loading = false;
    this.emit("change");
    if (isNews) this.emit("arrived");
  }

  /**
   * @param {Placed} placed
   * @param {object} details
   */
  async #succeeded(placed, details) {
    const globe = await this.globe;
    const thumbnail = readOnly ? "" : await globe.screenshot(THUMBNAIL).catch(() => "");
    if (!placed.problem) await this.#report(placed, { ...details, ok: true, thumbnail });
  }

  /**
   * @param {Placed} placed
   * @param {{ message: string, line: number | null, cause: string }} error
   * @param {object} details
   */
  async #failed(placed, { message, line, cause }, details) {
    placed.problem = { ok: false, entity_count: null, error: message, line, cause };
    this.emit("change");
    await this.#report(placed, { ...placed.problem, ...details });
  }

  /**
   * @param {Placed} placed
   * @param {object} outcome
   */
  async #report({ generation: { id, build } }, outcome) {
    const body = { ...outcome, generation: id, build };
    if (!readOnly) await persistently(() => this.#conversation.act("outcome", body)).catch(toastError);
  }

  /** @param {Globe} globe */
  #listenTo(globe) {
    globe.addEventListener("console", (event) => {
      const { id, level, text } = /** @type {CustomEvent} */ (event).detail;
      this.#placed.get(id)?.console.add(level, text);
    });
    globe.addEventListener("layer-error", (event) => {
      const { id, error, early } = /** @type {CustomEvent} */ (event).detail;
      const placed = this.#placed.get(id);
      if (placed && !placed.problem) this.#failed(placed, error, { late: !(early && placed.isNews) });
    });
  }
}
