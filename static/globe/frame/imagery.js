// Each script has a list of imagery of its own, which starts as a fresh Viewer's; the globe shows them all.
import { wake } from "./loop.js";
import * as settings from "./settings.js";
import { baseLayer, membersOf, viewer } from "./viewer.js";

/** Each list, and the layer that it belongs to. @type {Map<OwnImagery, { visible: boolean }>} */
const lists = new Map();

export function restack() {
  const shown = [...lists].filter(([, owner]) => owner.visible).map(([list]) => membersOf(list));
  const wanted = [
    ...shown.flatMap((all) => all.slice(0, Math.max(0, all.indexOf(baseLayer)))),
    baseLayer,
    ...shown.flatMap((all) => all.slice(all.indexOf(baseLayer) + 1)),
  ];
  const stack = viewer.imageryLayers;
  for (let i = stack.length - 1; i >= 0; i--) {
    if (!wanted.includes(stack.get(i))) stack.remove(stack.get(i), false);
  }
  wanted.forEach((layer, i) => {
    if (!stack.contains(layer)) stack.add(layer, i);
    while (stack.indexOf(layer) > i) stack.lower(layer);
  });
  wake();
}

export class OwnImagery extends Cesium.ImageryLayerCollection {
  #owner;
  #hasBase = true;

  /** @param {import("./settings.js").Writer} owner */
  constructor(owner) {
    super();
    this.#owner = owner;
    Object.assign(this, { _layers: [baseLayer] });
    lists.set(this, owner);
  }

  /** Cesium calls this after each change to the list. */
  _update() {
    if (this.contains(baseLayer) !== this.#hasBase) {
      this.#hasBase = !this.#hasBase;
      settings.assign(this.#owner, baseLayer, { show: this.#hasBase });
    }
    restack();
  }

  removeAll(destroy = true) {
    for (const layer of membersOf(this)) this.remove(layer, destroy);
  }

  destroy() {
    lists.delete(this);
    restack();
    for (const layer of membersOf(this)) if (!layer.isDestroyed()) layer.destroy();
  }
}
