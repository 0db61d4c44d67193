// What script and document layers have in common: starting, visibility, errors and removal.
import { LayerGraphics } from "../../scene/layer-graphics.js";
import { LayerStack } from "../../scene/layer-stack.js";
import { explain } from "./errors.js";
import { wake } from "../viewer/render-loop.js";
import { page } from "../page.js";
import * as settings from "./settings.js";
import { boundedSpan, fitTimeline } from "../viewer/view.js";
import { baseLayer, clock, isContextLost, viewer } from "../viewer/viewer.js";

const MAX_REPORTS = 10;

/** @typedef {import("../../globe.js").LayerError} LayerError */
/** @typedef {import("cesium").DataSource} DataSource */

export const stack = new LayerStack(viewer, wake);

export class Layer {
  addedAt = performance.now();
  visible = true;
  disposed = false;
  /** Whether an error switched it off. */
  failed = false;
  /** Whether the layer placed the camera itself. */
  movedCamera = false;
  /** How long its own code or loading took. */
  ms = 0;
  graphics = new LayerGraphics(stack, {
    onError: (error) => this.fail(explain(error, null, "render")),
    showBaseMap: (show) => settings.assign(this, baseLayer, { show }),
  });
  /** Settles when the layer fails or is removed before the page has had its result. */
  #outcome = /** @type {PromiseWithResolvers<LayerError | null>} */ (Promise.withResolvers());
  #starting = true;
  /** @type {Set<string>} */
  #reported = new Set();

  /** @param {import("../../globe.js").LayerSpec} spec */
  constructor({ id, source, focus = false, present = false, opacity = 1 }) {
    this.graphics.opacity = opacity;
    this.id = id;
    this.source = source;
    this.focus = focus;
    this.present = present;
  }

  get entities() {
    return this.graphics.entities;
  }

  get entityCount() {
    return this.entities.length;
  }

  /** What to bring into view. @returns {Parameters<typeof import("../viewer/camera.js").bringIntoView>[0]} */
  get content() {
    return { entities: this.entities, primitives: [], rectangles: [] };
  }

  /** Whether it may look different in each frame though the clock stands still. */
  get isAnimated() {
    return false;
  }

  /**
   * Returns the first error that comes before `work` ends, or null. Later errors go to the page as events.
   * @param {Promise<unknown>} work
   */
  async start(work) {
    work.then(
      () => this.#outcome.resolve(null),
      (error) => this.fail(explain(error, null, "script"), true),
    );
    const error = await this.#outcome.promise;
    this.#starting = false;
    return error;
  }

  /**
   * @param {LayerError} error
   * @param {boolean} [fatal] whether it switches the layer off
   */
  fail(error, fatal = false) {
    // After the WebGL context is lost every update fails, which is no layer's fault. The page rebuilds the frame.
    if (this.disposed || this.failed || isContextLost()) return;
    this.failed = fatal || this.#starting || error.cause === "render" || error.cause === "limit";
    if (this.#starting) this.#outcome.resolve(error);
    else this.report(error, this.failed);
    // Disposal waits, since Cesium may be in the middle of updating what it would destroy.
    if (this.failed) queueMicrotask(() => this.dispose());
  }

  /**
   * Tells the page of an error, once.
   * @param {LayerError} error
   */
  report(error, off = false) {
    // Network errors count as one, since an unreachable tile server fails a request for every tile.
    const key = error.cause === "network" ? error.cause : error.message;
    if (!off && (this.#reported.has(key) || this.#reported.size >= MAX_REPORTS)) return;
    this.#reported.add(key);
    page.tell("layerError", this.id, error, off);
  }

  /**
   * Takes over a data source's clock.
   * @param {DataSource} source
   */
  adoptClock(source) {
    if (!source.clock) return;
    const { multiplier, clockStep } = source.clock;
    settings.assign(this, clock, {
      ...boundedSpan(source.clock),
      multiplier: multiplier ?? 1,
      clockStep: clockStep ?? clock.clockStep,
    });
    fitTimeline();
  }

  /** @param {boolean} visible */
  show(visible) {
    if (visible === this.visible) return;
    this.visible = visible;
    this.graphics.show(visible);
    settings.refresh(this);
    if (!visible) this.#deselect();
    fitTimeline();
    wake();
  }

  /** @param {import("cesium").Entity | undefined} entity */
  owns(entity) {
    return [...this.graphics.dataSources].some((source) => source.entities === entity?.entityCollection);
  }

  #deselect() {
    if (this.owns(viewer.selectedEntity)) viewer.selectedEntity = undefined;
    if (this.owns(viewer.trackedEntity)) viewer.trackedEntity = undefined;
  }

  dispose() {
    if (this.disposed) return;
    this.disposed = true;
    this.visible = false;
    this.#outcome.resolve({
      message: "The layer was removed before it had started.",
      line: null,
      cause: "script",
    });
    const steps = [...this.graphics.cleanup, ...this.cleanup, () => settings.refresh(this, true), fitTimeline];
    for (const step of steps) {
      try {
        step();
      } catch {
        // A script has destroyed or spoilt this part itself; the others must still go.
      }
    }
    wake();
  }

  /** The steps that release whatever else a subclass holds. @returns {(() => unknown)[]} */
  get cleanup() {
    return [];
  }
}
