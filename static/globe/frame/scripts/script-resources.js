// What a script holds besides its graphics: its own collections, handlers, listeners and post-processing stages.
import { listenersOf } from "../../cesium-internals.js";
import { membersOf } from "../../scene/collections.js";
import { STYLE } from "../../../sandbox/membrane.js";
import { LIMITS, LimitError } from "../../../sandbox/policy.js";
import { explain } from "../layers/errors.js";
import * as settings from "../layers/settings.js";
import { scene, viewer } from "../viewer/viewer.js";

/** Collections that look the same in every frame. */
const STILL = [Cesium.PointPrimitiveCollection, Cesium.BillboardCollection, Cesium.LabelCollection];

export class ScriptResources {
  defaultSource = new Cesium.CustomDataSource();
  dataSources = new Cesium.DataSourceCollection();
  handler = new Cesium.ScreenSpaceEventHandler(scene.canvas);
  /** @type {Set<import("cesium").ScreenSpaceEventHandler>} */
  handlers = new Set([this.handler]);
  /** @type {Set<any>} */
  stages = new Set();
  /** The script's listeners, and the Viewer's events that they may be on. @type {WeakSet<Function>} */
  listeners = new WeakSet();
  /** @type {Set<import("cesium").Event>} */
  events = new Set();
  /**
   * The functions that undo other changes. They have keys, so that a repeated change is undone once.
   * @type {Map<unknown, () => void>}
   */
  undo = new Map();
  #layer;

  /** @param {import("../layers/layer.js").Layer} layer */
  constructor(layer) {
    this.#layer = layer;
    const { graphics } = layer;
    this.dataSources.dataSourceAdded.addEventListener((_, source) => {
      if (layer.disposed) return;
      graphics.attach(source).catch((error) => layer.fail(explain(error, null, "script")));
      layer.adoptClock(source);
    });
    this.dataSources.dataSourceRemoved.addEventListener((_, source) => graphics.detach(source));
    /** The script's own object in place of each of the Viewer's. @type {Map<object, object>} */
    this.substitutes = new Map(
      /** @type {[object, object][]} */ ([
        [viewer.entities, this.defaultSource.entities],
        [viewer.dataSourceDisplay.defaultDataSource, this.defaultSource],
        [viewer.dataSources, this.dataSources],
        [viewer.imageryLayers, graphics.imagery],
        [viewer.screenSpaceEventHandler, this.handler],
        [STYLE, styleFor(layer)],
        [scene.primitives, graphics.primitives],
        [scene.groundPrimitives, graphics.groundPrimitives],
      ]),
    );
  }

  /** The script's two collections of primitives. */
  get primitives() {
    return [this.#layer.graphics.primitives, this.#layer.graphics.groundPrimitives];
  }

  get isAnimated() {
    const moves = (/** @type {unknown} */ primitive) => !STILL.some((type) => primitive instanceof type);
    return this.stages.size > 0 || this.primitives.some((list) => membersOf(list).some(moves));
  }

  /** The areas of those of its imagery layers that cover less than half of the world. */
  get rectangles() {
    return this.#layer.graphics.overlays
      .filter((layer) => layer.ready)
      .map((layer) => layer.getImageryRectangle())
      .filter((rectangle) => rectangle.width < Math.PI);
  }

  checkLimits() {
    let things = this.primitives.reduce((sum, collection) => sum + count(collection), 0);
    for (const source of this.#layer.graphics.dataSources) things += source.entities.values.length;
    if (things > LIMITS.things) {
      throw new LimitError(
        `The layer has more than ${LIMITS.things.toLocaleString("en")} entities and primitives.`,
      );
    }
  }

  checkAttachments() {
    for (const handler of this.handlers) if (handler.isDestroyed()) this.handlers.delete(handler);
    const sizes = {
      "data sources": this.dataSources.length,
      "imagery layers": this.#layer.graphics.imagery.length,
      "post-processing stages": this.stages.size,
      "input handlers": this.handlers.size,
    };
    const [what] = Object.entries(sizes).find(([, size]) => size > LIMITS.attachments) ?? [];
    if (what) throw new LimitError(`The layer has more than ${LIMITS.attachments} ${what}.`);
  }

  get cleanup() {
    return [
      ...[...this.events].map((event) => () => this.#stopListening(event)),
      ...[...this.handlers].map((handler) => () => handler.destroy()),
      ...[...this.stages].map((stage) => () => scene.postProcessStages.remove(stage)),
      ...this.undo.values(),
    ];
  }

  /** @param {import("cesium").Event} event */
  #stopListening(event) {
    for (const [listener, scopes] of listenersOf(event)) {
      if (this.listeners.has(listener))
        for (const scope of [...scopes]) event.removeEventListener(listener, scope);
    }
  }
}

/** @param {import("../layers/settings.js").Writer} layer */
function styleFor(layer) {
  return {
    get cursor() {
      return scene.canvas.style.cursor;
    },
    set cursor(cursor) {
      if (/^[a-z-]*$/.test(cursor)) settings.assign(layer, scene.canvas.style, { cursor });
    },
  };
}

/**
 * @param {any} primitive
 * @returns {number}
 */
function count(primitive) {
  if (primitive instanceof Cesium.PrimitiveCollection) {
    return membersOf(primitive).reduce((sum, member) => sum + count(member), 1);
  }
  return primitive.get && !primitive.isDestroyed?.() ? primitive.length : 1;
}
