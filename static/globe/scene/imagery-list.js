// A layer's own `viewer.imageryLayers`. Like a fresh Viewer's, it starts with only the base map.
import { detachImageryCollection } from "../cesium-internals.js";
import { membersOf } from "./collections.js";

export class ImageryList extends Cesium.ImageryLayerCollection {
  /**
   * @param {import("cesium").ImageryLayer} baseLayer
   * @param {() => void} onChange
   */
  constructor(baseLayer, onChange) {
    super();
    detachImageryCollection(this, [baseLayer], onChange);
  }

  /** Cesium's version does not report the change. */
  removeAll(destroy = true) {
    for (const layer of membersOf(this)) this.remove(layer, destroy);
  }
}
