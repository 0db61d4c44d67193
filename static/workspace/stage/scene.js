import { apiText } from "../../common/api.js";
import { apiUrl, readOnly } from "../boot.js";
import { Emitter } from "../emitter.js";
import { persistently, serial } from "../timing.js";
import { toastError } from "../widgets/toast.js";
import { loadGlobe } from "./load-globe.js";
import { withEdits } from "./unsaved-edits.js";

/** @import { Globe } from "../../globe/globe.js" */
/** @import { ConsoleLine, Generation, Layer, Run } from "../types.js" */
/** @import { Edit } from "./unsaved-edits.js" */

/**
 * @typedef {object} Placed One build of one version, on the globe or on its way there.
 * @property {Generation} generation
 * @property {boolean} visible
 * @property {number} opacity
 * @property {boolean} isFirstRun Whether it is running for the first time, as far as this page knows.
 * @property {boolean} loading
 * @property {Run | null} problem
 * @property {ConsoleLine[]} console
 */

const THUMBNAIL = { width: 480, type: "image/jpeg" };
const MAX_CONSOLE_LINES = 200;

/** @param {Generation} generation */
const buildOf = ({ id, build }) => `${id}/${build}`;

/**
 * Keeps the globe in step with the conversation's scene, and tells the server what happened on it.
 *
 * Besides "change", it emits "restored" once the layers that the page opened with are back, "placed" when a
 * version has loaded after that, and "logged" when a script has written to its console.
 *
 * @extends {Emitter<{ change: void, restored: void, placed: { isFirstRun: boolean }, logged: void }>}
 */
export class Scene extends Emitter {
  /** This promise rejects, with a message for the user, if the globe cannot be shown. */
  globe;
  #conversation;
  /** @type {Map<string, Placed>} */
  #placed = new Map();
  /** Builds that have run before, so that placing them leaves the camera alone. @type {Set<string>} */
  #seen = new Set();
  #opened = false;
  /**
   * The page shows these edits although the server does not have them: those on their way there, and what
   * a read-only viewer has hidden or shown.
   * @type {Set<Edit>}
   */
  #edits = new Set();
  /** The opacity of the slider that the user is holding. @type {Edit | null} */
  #preview = null;
  /** The layers whose new opacity the globe has not been given yet. @type {Set<string>} */
  #toFade = new Set();
  /** The order and the scenario time that the globe was last given. */
  #given = { order: "", time: /** @type {string | null} */ (null) };
  /** Steps reach the globe in the order asked for, whichever download ends first. @type {Promise<unknown>} */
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

  /** The layers as this page shows them, bottom first. */
  get layers() {
    const edits = this.#preview ? [...this.#edits, this.#preview] : this.#edits;
    return withEdits(this.#conversation.state.layers, edits);
  }

  /** @param {Layer} layer */
  generationOf(layer) {
    return /** @type {Generation} */ (this.#conversation.generations.get(layer.version));
  }

  /** @param {Generation} generation */
  isLoading({ id, layer }) {
    const placed = this.#placed.get(layer);
    return !this.#unavailable && placed?.generation.id === id && placed.loading;
  }

  /** A version's error in this visit, or else in an earlier one. @param {Generation} generation */
  problemOf({ layer, run }) {
    return this.#placed.get(layer)?.problem ?? (run?.ok ? null : run);
  }

  /** @param {string} layer */
  consoleOf(layer) {
    return this.#placed.get(layer)?.console ?? [];
  }

  /**
   * @param {string} layer
   * @param {boolean} visible
   */
  async show(layer, visible) {
    if (!readOnly) return this.#conversation.act("scene", { op: visible ? "show" : "hide", layer });
    this.#edits.add({ id: layer, visible });
    this.#edited();
  }

  /**
   * @param {string} layer
   * @param {string} name
   */
  rename(layer, name) {
    return this.#save({ id: layer, name }, { op: "rename", layer, name });
  }

  /**
   * @param {string} layer
   * @param {number} index Its new place, counted from the bottom.
   */
  move(layer, index) {
    return this.#save({ id: layer, index }, { op: "move", layer, index });
  }

  /**
   * Fades a layer on this page only, until `saveOpacity` is called.
   * @param {string} layer
   * @param {number} opacity
   */
  previewOpacity(layer, opacity) {
    this.#preview = { id: layer, opacity };
    this.#edited();
  }

  async saveOpacity() {
    const edit = this.#preview;
    this.#preview = null;
    const layer = this.layers.find(({ id }) => id === edit?.id);
    if (!edit || !layer || layer.opacity === edit.opacity) return;
    await this.#save(edit, { op: "opacity", layer: layer.id, opacity: edit.opacity });
  }

  /**
   * Shows an edit at once, and takes it back if the server refuses it.
   * @param {Edit} edit
   * @param {Record<string, unknown>} operation
   */
  async #save(edit, operation) {
    this.#edits.add(edit);
    this.#edited();
    try {
      await this.#conversation.act("scene", operation);
    } finally {
      this.#edits.delete(edit);
      this.#edited();
    }
  }

  #edited() {
    this.#sync();
    this.emit("change");
  }

  #sync() {
    const { layers } = this;
    const isOpening = !this.#opened;
    this.#opened = true;
    for (const generation of isOpening ? this.#conversation.generations.values() : []) {
      if (generation.run || readOnly) this.#seen.add(buildOf(generation));
    }
    for (const id of this.#placed.keys()) {
      if (this.#conversation.layer(id)) continue;
      this.#placed.delete(id);
      this.#inTurn((globe) => globe.removeLayer(id));
    }
    const hasRebuild = layers.some((layer) => this.#swapsRebuild(layer));
    const viewBefore = hasRebuild ? this.#inTurn((globe) => globe.getView()) : undefined;
    this.#syncTime(hasRebuild);
    this.#syncOrder(layers);
    const placements = Promise.all(layers.map((layer) => this.#syncLayer(layer, isOpening)));
    if (isOpening) placements.then(() => this.emit("restored"));
    if (hasRebuild) placements.then(async () => this.#resumeClock(await viewBefore));
  }

  /** Whether a rebuild of this layer is about to be shown, or to be undone. @param {Layer} layer */
  #swapsRebuild(layer) {
    const [old, next] = [this.#placed.get(layer.id)?.generation, this.generationOf(layer)];
    return Boolean(old && old.id !== next.id && [old.origin, next.origin].includes("rebuild"));
  }

  /**
   * Removing a version stops the clock that it started, and its rebuild does not start the clock again.
   * @param {any} viewBefore
   */
  async #resumeClock(viewBefore) {
    if (!viewBefore?.clock.playing) return;
    await this.#inTurn((globe) => globe.setClock({ playing: true }));
    this.emit("placed", { isFirstRun: false });
  }

  /** @param {boolean} hasRebuild */
  #syncTime(hasRebuild) {
    const time = this.#conversation.state.scenario_time;
    if (!time || time === this.#given.time) return;
    this.#given.time = time;
    this.#inTurn((globe) => globe.setScenarioTime(time));
    // Another layer may hold the clock at a time when the rebuilt ones cannot be seen. A rebuilt layer that
    // has a clock of its own sets it afterwards, as it loads.
    if (hasRebuild) this.#inTurn((globe) => globe.setClock({ time }));
  }

  /** @param {Layer[]} layers */
  #syncOrder(layers) {
    const ids = layers.map(({ id }) => id);
    if (ids.join() !== this.#given.order) this.#inTurn((globe) => globe.setOrder(ids));
    this.#given.order = ids.join();
  }

  /**
   * @param {Layer} layer
   * @param {boolean} isOpening
   */
  async #syncLayer(layer, isOpening) {
    const { id, visible, opacity } = layer;
    const generation = this.generationOf(layer);
    const placed = this.#placed.get(id);
    // A layer that was switched off for a fault could freeze the globe again, so it runs only once it is shown.
    if (!placed && !visible && this.problemOf(generation)) return;
    const isTriedAgain = placed?.problem && visible && !placed.visible;
    if (!placed || isTriedAgain || buildOf(placed.generation) !== buildOf(generation)) {
      const { isFirstRun } = await this.#place(layer, generation);
      if (isFirstRun || !isOpening) this.emit("placed", { isFirstRun });
      return;
    }
    if (placed.visible !== visible) this.#inTurn((globe) => globe.showLayer(id, visible));
    if (placed.opacity !== opacity) this.#fade(id);
    Object.assign(placed, { visible, opacity });
  }

  /** @param {string} id */
  #fade(id) {
    this.#toFade.add(id);
    this.#sendOpacities();
  }

  /** A slider moves faster than a large layer can fade, so the globe is given only the latest value. */
  #sendOpacities = serial(() =>
    this.#inTurn(async (globe) => {
      const faded = this.layers.filter(({ id }) => this.#toFade.delete(id));
      await Promise.all(faded.map(({ id, opacity }) => globe.setOpacity(id, opacity)));
    }),
  );

  /**
   * Starts a step once the earlier steps have started. It does not wait for them to end, because a script
   * may run for a long time.
   * @template Result
   * @param {(globe: Globe) => Promise<Result> | undefined} step
   * @param {Promise<unknown>} [needs] Something else that the step, and so every later one, must wait for.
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
   * @param {Layer} layer
   * @param {Generation} generation
   */
  async #place({ id: layer, visible, opacity }, generation) {
    const { id, kind, run, origin, scenario_time } = generation;
    const isFirstRun = !this.#seen.has(buildOf(generation));
    this.#seen.add(buildOf(generation));
    /** @type {Placed} */
    const placed = { generation, visible, opacity, isFirstRun, loading: true, problem: null, console: [] };
    const isCurrent = () => this.#placed.get(layer) === placed;
    this.#placed.set(layer, placed);
    // A version that has been withdrawn meanwhile has no artifact, and the next change will remove it.
    const download = persistently(() => apiText("GET", apiUrl(`generations/${id}/artifact`))).catch(
      () => null,
    );
    const result = await this.#inTurn(async (globe) => {
      const source = await download;
      if (source === null || !isCurrent()) return;
      const focus = isFirstRun && visible && origin !== "rebuild";
      const now = scenario_time ?? undefined;
      return globe.addLayer({ id: layer, kind, source, visible, opacity, focus, now });
    }, download);
    if (result && isCurrent()) {
      const details = { entity_count: result.entityCount, ms: result.ms, late: !isFirstRun };
      // A clean load clears an earlier failure to download or to draw. It does not clear a script's error,
      // which may be in a callback that has not run yet.
      const isChange = !run || (!run.ok && run.cause !== "script");
      if (result.error) await this.#failed(placed, result.error, details);
      else if (isChange) await this.#succeeded(placed, details);
    }
    placed.loading = false;
    this.emit("change");
    return placed;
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
    // A script may log many lines in a frame, and the page shows them together.
    const announceLogs = serial(() => new Promise(requestAnimationFrame).then(() => this.emit("logged")));
    globe.addEventListener("console", (event) => {
      const { id, level, text } = /** @type {CustomEvent} */ (event).detail;
      const lines = this.#placed.get(id)?.console ?? [];
      if (lines.push({ level, text }) > MAX_CONSOLE_LINES) lines.shift();
      announceLogs();
    });
    globe.addEventListener("layer-error", (event) => {
      const { id, error, early } = /** @type {CustomEvent} */ (event).detail;
      const placed = this.#placed.get(id);
      if (placed && !placed.problem) this.#failed(placed, error, { late: !(early && placed.isFirstRun) });
    });
  }
}
