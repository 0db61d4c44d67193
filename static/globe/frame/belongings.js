// What a script has put on the globe. It works on collections of its own, which are part of the Viewer's.
import { STYLE } from "../../sandbox/membrane.js";
import { LIMITS, LimitError } from "../../sandbox/policy.js";
import { explain } from "./errors.js";
import { OwnImagery, restack } from "./imagery.js";
import * as settings from "./settings.js";
import { baseLayer, membersOf, scene, viewer } from "./viewer.js";

/** Collections that look the same in every frame. */
const STILL = [Cesium.PointPrimitiveCollection, Cesium.BillboardCollection, Cesium.LabelCollection];

export class Belongings {
  defaultSource = new Cesium.CustomDataSource();
  dataSources = new Cesium.DataSourceCollection();
  primitives = new Cesium.PrimitiveCollection();
  groundPrimitives = new Cesium.PrimitiveCollection();
  handler = new Cesium.ScreenSpaceEventHandler(scene.canvas);
  /** @type {Set<import("cesium").ScreenSpaceEventHandler>} */
  handlers = new Set([this.handler]);
  /** @type {Set<any>} */
  stages = new Set();
  /** The script's listeners, and the Viewer's events that they may be on. @type {WeakSet<Function>} */
  listeners = new WeakSet();
  /** @type {Set<import("cesium").Event>} */
  events = new Set();
  /** How to undo other changes, by name so that a repeated one is kept once. @type {Map<unknown, () => void>} */
  undo = new Map();
  #layer;
  /** Holders that let the layer be hidden whatever the script does with its collections. */
  #roots = [new Cesium.PrimitiveCollection(), new Cesium.PrimitiveCollection()];

  /** @param {import("./layer.js").Layer} layer */
  constructor(layer) {
    this.#layer = layer;
    this.imagery = new OwnImagery(layer);
    scene.primitives.add(this.#roots[0]).add(this.primitives);
    scene.groundPrimitives.add(this.#roots[1]).add(this.groundPrimitives);
    for (const root of this.#roots) layer.shield(root);
    this.dataSources.dataSourceAdded.addEventListener((_, source) => {
      if (layer.disposed) return;
      layer.attach(source).catch((error) => layer.fail(explain(error, null, "script")));
      layer.adoptClock(source);
    });
    this.dataSources.dataSourceRemoved.addEventListener((_, source) => layer.detach(source));
    /** The script's own object in place of each of the Viewer's. @type {Map<object, object>} */
    this.substitutes = new Map(
      /** @type {[object, object][]} */ ([
        [viewer.entities, this.defaultSource.entities],
        [viewer.dataSourceDisplay.defaultDataSource, this.defaultSource],
        [viewer.dataSources, this.dataSources],
        [viewer.imageryLayers, this.imagery],
        [viewer.screenSpaceEventHandler, this.handler],
        [STYLE, styleFor(layer)],
        [scene.primitives, this.primitives],
        [scene.groundPrimitives, this.groundPrimitives],
      ]),
    );
  }

  get isAnimated() {
    const moves = (/** @type {unknown} */ primitive) => !STILL.some((type) => primitive instanceof type);
    return (
      this.stages.size > 0 ||
      [this.primitives, this.groundPrimitives].some((list) => membersOf(list).some(moves))
    );
  }

  /** The areas of its imagery that covers less than the world. */
  get rectangles() {
    return membersOf(this.imagery)
      .filter((layer) => layer !== baseLayer && layer.ready)
      .map((layer) => layer.getImageryRectangle())
      .filter((rectangle) => rectangle.width < Math.PI);
  }

  checkLimits() {
    let things = count(this.primitives) + count(this.groundPrimitives);
    for (const source of this.#layer.dataSources) things += source.entities.values.length;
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
      "imagery layers": this.imagery.length,
      "post-processing stages": this.stages.size,
      "input handlers": this.handlers.size,
    };
    const [what] = Object.entries(sizes).find(([, size]) => size > LIMITS.attachments) ?? [];
    if (what) throw new LimitError(`The layer has more than ${LIMITS.attachments} ${what}.`);
  }

  /** @param {boolean} visible */
  show(visible) {
    for (const root of this.#roots) root.show = visible;
    restack();
  }

  get cleanup() {
    return [
      ...[...this.events].map((event) => () => this.#stopListening(event)),
      ...[...this.handlers].map((handler) => () => handler.destroy()),
      ...[...this.stages].map((stage) => () => scene.postProcessStages.remove(stage)),
      ...this.undo.values(),
      () => this.imagery.destroy(),
      () => scene.primitives.remove(this.#roots[0]),
      () => scene.groundPrimitives.remove(this.#roots[1]),
    ];
  }

  /** @param {any} event */
  #stopListening(event) {
    for (const [listener, scopes] of [...event._listeners, ...event._toAdd]) {
      if (this.listeners.has(listener))
        for (const scope of [...scopes]) event.removeEventListener(listener, scope);
    }
  }
}

/** @param {import("./settings.js").Writer} layer */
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
