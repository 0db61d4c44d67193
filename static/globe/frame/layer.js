// What script and CZML layers have in common: data sources, visibility, errors and removal.
import { explain } from "./errors.js";
import { wake } from "./loop.js";
import { page } from "./page.js";
import * as settings from "./settings.js";
import { fitTimeline } from "./view.js";
import { clock, viewer } from "./viewer.js";

const MAX_REPORTS = 10;

/** @typedef {import("../globe.js").LayerError} LayerError */
/** @typedef {import("cesium").DataSource} DataSource */

export class Layer {
  visible = true;
  disposed = false;
  /** Whether the layer placed the camera itself. */
  movedCamera = false;
  /** How long its own code or loading took. */
  ms = 0;
  /** @type {Set<DataSource>} */
  dataSources = new Set();
  /** Settles when the layer fails or is removed before the page has had its result. */
  #outcome = /** @type {PromiseWithResolvers<LayerError | null>} */ (Promise.withResolvers());
  #starting = true;
  /** @type {Set<string>} */
  #reported = new Set();

  /** @param {{ id: string, source: string, focus: boolean }} spec `focus` is false when restoring */
  constructor({ id, source, focus }) {
    this.id = id;
    this.source = source;
    this.focus = focus;
  }

  get entities() {
    return [...this.dataSources].flatMap((source) => source.entities.values);
  }

  get entityCount() {
    return this.entities.length;
  }

  /** What to bring into view. @returns {Parameters<typeof import("./camera.js").bringIntoView>[0]} */
  get content() {
    return { entities: this.entities, primitives: [], rectangles: [] };
  }

  /** Whether it may look different in each frame though the clock stands still. */
  get isAnimated() {
    return false;
  }

  /**
   * The first error that comes before `work` ends. Later ones go to the page as events.
   * @param {Promise<unknown>} work
   */
  async start(work) {
    work.then(
      () => this.#outcome.resolve(null),
      (error) => this.fail(explain(error, null, "script")),
    );
    const error = await this.#outcome.promise;
    this.#starting = false;
    return error;
  }

  /** @param {LayerError} error */
  fail(error) {
    if (this.disposed) return;
    const fatal = this.#starting || error.cause === "render" || error.cause === "limit";
    if (this.#starting) this.#outcome.resolve(error);
    else this.report(error, fatal);
    // Not at once: Cesium may be in the middle of updating what would be destroyed.
    if (fatal) queueMicrotask(() => this.dispose());
  }

  /**
   * Tells the page of an error, once.
   * @param {LayerError} error
   */
  report(error, always = false) {
    if (this.#reported.has(error.message) || (this.#reported.size >= MAX_REPORTS && !always)) return;
    this.#reported.add(error.message);
    page.tell("layerError", this.id, error);
  }

  /**
   * Makes an error in one of Cesium's updates this layer's, and lets the frame go on.
   * @param {any} updatable
   */
  shield(updatable) {
    const update = updatable.update.bind(updatable);
    updatable.update = (/** @type {unknown[]} */ ...args) => {
      try {
        return update(...args);
      } catch (error) {
        this.fail(explain(error, null, "render"));
        return true;
      }
    };
  }

  /** @param {DataSource} source */
  async attach(source) {
    this.dataSources.add(source);
    await viewer.dataSources.add(source);
    if (!this.dataSources.has(source)) return void viewer.dataSources.remove(source);
    const { _visualizers, _primitives, _groundPrimitives } = /** @type {any} */ (source);
    for (const part of [..._visualizers, _primitives, _groundPrimitives]) this.shield(part);
    if (!this.visible) this.#showSource(source, false);
    wake();
  }

  /** @param {DataSource} source */
  detach(source) {
    this.dataSources.delete(source);
    viewer.dataSources.remove(source);
  }

  /**
   * Takes over a data source's clock.
   * @param {DataSource} source
   */
  adoptClock(source) {
    if (!source.clock) return;
    const { startTime, stopTime, currentTime, clockRange, clockStep, multiplier } = source.clock.getValue();
    settings.assign(this, clock, { startTime, stopTime, currentTime, clockRange, multiplier, clockStep });
    fitTimeline();
  }

  /** @param {boolean} visible */
  show(visible) {
    if (visible === this.visible) return;
    this.visible = visible;
    for (const source of this.dataSources) this.#showSource(source, visible);
    settings.refresh(this);
    if (!visible) this.#letGo();
    fitTimeline();
    wake();
  }

  /** Sources that the layer itself had hidden. @type {WeakSet<DataSource>} */
  #hiddenAnyway = new WeakSet();

  /**
   * @param {DataSource} source
   * @param {boolean} visible
   */
  #showSource(source, visible) {
    if (!visible && !source.show) this.#hiddenAnyway.add(source);
    source.show = visible && !this.#hiddenAnyway.delete(source);
  }

  /** @param {import("cesium").Entity | undefined} entity */
  owns(entity) {
    return Boolean(entity) && [...this.dataSources].some((source) => source.entities === entity?.entityCollection);
  }

  #letGo() {
    if (this.owns(viewer.selectedEntity)) viewer.selectedEntity = undefined;
    if (this.owns(viewer.trackedEntity)) viewer.trackedEntity = undefined;
  }

  dispose() {
    if (this.disposed) return;
    this.disposed = true;
    this.visible = false;
    this.#outcome.resolve({ message: "The layer was removed before it had started.", line: null, cause: "script" });
    this.release();
    for (const source of this.dataSources) this.detach(source);
    settings.refresh(this, true);
    fitTimeline();
    wake();
  }

  /** Gives up whatever else a kind of layer holds. */
  release() {}
}
