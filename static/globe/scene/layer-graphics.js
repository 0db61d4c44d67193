// Everything that one layer draws: its data sources, primitives and imagery, which hide and fade together.
import { commandFader, guardUpdates, isDrawing, takePrimitivesOf, watchCommands } from "../cesium-internals.js";
import { membersOf } from "./collections.js";
import { ImageryList } from "./imagery-list.js";

/** @import { DataSource } from "cesium" */
/** @import { Command } from "../cesium-internals.js" */

/**
 * @typedef {object} GraphicsOwner
 * @property {(error: unknown) => void} onError An update of the layer's content threw.
 * @property {(show: boolean) => void} showBaseMap The layer took the base map out of its imagery, or put it back.
 */

export class LayerGraphics {
  /** From 0 to 1. It applies to the draw commands, so the layer's own colours are never changed. */
  opacity = 1;
  visible = true;
  /** @type {Set<DataSource>} */
  dataSources = new Set();
  /** What a script has as `scene.primitives` and `scene.groundPrimitives`. */
  primitives = new Cesium.PrimitiveCollection();
  groundPrimitives = new Cesium.PrimitiveCollection();
  /** The two collections that the scene holds. */
  root = new Cesium.PrimitiveCollection();
  groundRoot = new Cesium.PrimitiveCollection();
  /** Where the commands of `root` lie in the list of the frame that is being drawn. */
  commandRange = { start: 0, end: 0 };
  #stack;
  #owner;
  #fade;
  /** These hold the script's collections, so that the layer can be hidden whatever the script does to them. */
  #holders = [new Cesium.PrimitiveCollection(), new Cesium.PrimitiveCollection()];
  /** @type {Map<DataSource, ReturnType<typeof takePrimitivesOf>>} */
  #displayed = new Map();
  /**
   * The data sources that the script itself had hidden when the layer was hidden.
   * @type {WeakSet<DataSource>}
   */
  #hiddenByScript = new WeakSet();
  #hasBaseMap = true;

  /**
   * Adds itself to the top of the stack.
   * @param {import("./layer-stack.js").LayerStack} stack
   * @param {GraphicsOwner} owner
   */
  constructor(stack, owner) {
    this.#stack = stack;
    this.#owner = owner;
    this.#fade = commandFader(stack.viewer.scene, () => this.opacity);
    this.imagery = new ImageryList(stack.baseLayer, () => this.#imageryChanged());
    this.root.add(this.#holders[0]).add(this.primitives);
    this.groundRoot.add(this.#holders[1]).add(this.groundPrimitives);
    for (const root of [this.root, this.groundRoot]) {
      guardUpdates(root, owner.onError);
      watchCommands(root, (commands, start, isPicking) => {
        if (this.opacity < 1) this.#fadeCommands(commands, start, isPicking);
        if (root === this.root) this.commandRange = { start, end: commands.length };
      });
    }
    stack.add(this);
  }

  get entities() {
    return [...this.dataSources].flatMap((source) => source.entities.values);
  }

  /** Its imagery layers, without the base map. @returns {import("cesium").ImageryLayer[]} */
  get overlays() {
    return membersOf(this.imagery).filter((layer) => layer !== this.#stack.baseLayer);
  }

  /** @param {DataSource} source */
  async attach(source) {
    if (!(source?.entities instanceof Cesium.EntityCollection))
      throw new TypeError("That is not a data source.");
    if (this.dataSources.has(source)) return;
    const { viewer } = this.#stack;
    this.dataSources.add(source);
    await viewer.dataSources.add(source);
    if (!this.dataSources.has(source)) return void viewer.dataSources.remove(source);
    const parts = takePrimitivesOf(viewer, source);
    this.#displayed.set(source, parts);
    this.root.add(parts.primitives, this.root.length - 1);
    this.groundRoot.add(parts.groundPrimitives, this.groundRoot.length - 1);
    for (const visualizer of parts.visualizers) guardUpdates(visualizer, this.#owner.onError);
    if (!this.visible) this.#showSource(source, false);
    this.#stack.onChange();
  }

  /** @param {DataSource} source */
  detach(source) {
    const parts = this.#displayed.get(source);
    this.dataSources.delete(source);
    this.#displayed.delete(source);
    this.#stack.viewer.dataSources.remove(source);
    this.root.remove(parts?.primitives);
    this.groundRoot.remove(parts?.groundPrimitives);
  }

  /** @param {boolean} visible */
  show(visible) {
    this.visible = visible;
    for (const source of this.dataSources) this.#showSource(source, visible);
    for (const holder of this.#holders) holder.show = visible;
    this.#stack.stackImagery();
  }

  /** The steps that take it off the globe. One may throw if a script has spoilt its part. */
  get cleanup() {
    const { scene } = this.#stack.viewer;
    return [
      ...[...this.dataSources].map((source) => () => this.detach(source)),
      () => this.#stack.remove(this),
      ...this.overlays.map((layer) => () => layer.destroy()),
      () => scene.primitives.remove(this.root),
      () => scene.groundPrimitives.remove(this.groundRoot),
    ];
  }

  /**
   * @param {DataSource} source
   * @param {boolean} visible
   */
  #showSource(source, visible) {
    if (!visible && !source.show) this.#hiddenByScript.add(source);
    source.show = visible && !this.#hiddenByScript.delete(source);
  }

  #imageryChanged() {
    const hasBaseMap = this.imagery.contains(this.#stack.baseLayer);
    if (hasBaseMap !== this.#hasBaseMap) this.#owner.showBaseMap((this.#hasBaseMap = hasBaseMap));
    this.#stack.stackImagery();
  }

  /**
   * A faded layer is picked as if it were solid, and one at opacity 0 is neither drawn nor picked.
   * @param {Command[]} commands
   * @param {number} start
   * @param {boolean} isPicking
   */
  #fadeCommands(commands, start, isPicking) {
    const coversEquals = this.#stack.hasSolidLayerBelow(this);
    for (const command of commands.splice(start)) {
      if (this.opacity > 0) commands.push(isPicking ? command : this.#fade(command, coversEquals));
      else if (!isDrawing(command)) commands.push(command);
    }
  }
}
