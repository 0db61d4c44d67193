// The order of the layers on one Viewer. Where layers draw at the same place, the later one is on top.
import { hidesLaterEquals, watchCommands, wrapGlobeDrawing } from "../cesium-internals.js";
import { membersOf } from "./collections.js";

/** @import { LayerGraphics } from "./layer-graphics.js" */

export class LayerStack {
  /** Bottom first. @type {LayerGraphics[]} */
  #layers = [];
  /** This empty collection stays last in the scene, and so sees the commands of all layers. */
  #last = new Cesium.PrimitiveCollection();

  /**
   * @param {import("cesium").Viewer} viewer
   * @param {() => void} [onChange] called when the picture may have changed
   */
  constructor(viewer, onChange = () => {}) {
    this.viewer = viewer;
    this.baseLayer = viewer.imageryLayers.get(0);
    this.onChange = onChange;
    viewer.scene.primitives.add(this.#last);
    watchCommands(this.#last, (commands) => this.#orderCommands(commands));
    wrapGlobeDrawing((draw) => this.#withFadedImagery(draw));
  }

  /** @param {LayerGraphics} layer */
  add(layer) {
    const { primitives, groundPrimitives } = this.viewer.scene;
    this.#layers.push(layer);
    primitives.add(layer.root);
    groundPrimitives.add(layer.groundRoot);
    primitives.raiseToTop(this.#last);
  }

  /** @param {LayerGraphics} layer */
  remove(layer) {
    this.#layers = this.#layers.filter((each) => each !== layer);
    this.stackImagery();
  }

  /** @param {LayerGraphics[]} layers all of the stack's layers, bottom first */
  arrange(layers) {
    if (layers.every((layer, i) => layer === this.#layers[i])) return;
    const { primitives, groundPrimitives } = this.viewer.scene;
    this.#layers = layers;
    for (const layer of layers) {
      primitives.raiseToTop(layer.root);
      groundPrimitives.raiseToTop(layer.groundRoot);
    }
    primitives.raiseToTop(this.#last);
    this.stackImagery();
  }

  /** @param {LayerGraphics} layer */
  hasSolidLayerBelow(layer) {
    return this.#layers.slice(0, this.#layers.indexOf(layer)).some((each) => each.visible && each.opacity === 1);
  }

  /** Gives the globe the imagery of the visible layers. What a script put under the base map stays under it. */
  stackImagery() {
    const { baseLayer } = this;
    const lists = this.#layers.filter((layer) => layer.visible).map((layer) => membersOf(layer.imagery));
    const wanted = [
      ...lists.flatMap((list) => list.slice(0, Math.max(0, list.indexOf(baseLayer)))),
      baseLayer,
      ...lists.flatMap((list) => list.slice(list.indexOf(baseLayer) + 1)),
    ];
    const shown = this.viewer.imageryLayers;
    for (const layer of membersOf(shown)) if (!wanted.includes(layer)) shown.remove(layer, false);
    wanted.forEach((layer, i) => {
      if (!shown.contains(layer)) shown.add(layer, i);
      while (shown.indexOf(layer) > i) shown.lower(layer);
    });
    this.onChange();
  }

  /**
   * Of two billboards, lines or shapes at the same depth, Cesium shows the one drawn first. So those commands
   * change places with each other until the top layer's come first.
   * @param {import("../cesium-internals.js").Command[]} commands
   */
  #orderCommands(commands) {
    if (this.#layers.length < 2) return;
    const slotsByLayer = this.#layers.map(({ commandRange: { start, end } }) => {
      const slots = [];
      for (let slot = start; slot < end; slot++) if (hidesLaterEquals(commands[slot])) slots.push(slot);
      return slots;
    });
    const topFirst = slotsByLayer.toReversed().flatMap((slots) => slots.map((slot) => commands[slot]));
    slotsByLayer.flat().forEach((slot, i) => (commands[slot] = topFirst[i]));
  }

  /**
   * Scales the alpha of faded layers' imagery only while the globe reads it, so that scripts see their own values.
   * @param {() => void} draw
   */
  #withFadedImagery(draw) {
    const faded = this.#layers
      .filter(({ opacity }) => opacity < 1)
      .flatMap(({ overlays, opacity }) => overlays.map((overlay) => ({ overlay, alpha: overlay.alpha, opacity })));
    for (const { overlay, alpha, opacity } of faded) overlay.alpha = alpha * opacity;
    try {
      draw();
    } finally {
      for (const { overlay, alpha } of faded) overlay.alpha = alpha;
    }
  }
}
