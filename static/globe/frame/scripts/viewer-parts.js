// Which objects belong to the Viewer rather than to one layer. Changes to them are undone with the layer.
import { isPrivate, namespace } from "../../../sandbox/membrane.js";
import { RENDERER_RESOURCE } from "../../cesium-internals.js";
import { viewer } from "../viewer/viewer.js";

/** @type {WeakSet<object>} */
export const viewerParts = new WeakSet([namespace]);

/** Marks all that the new Viewer is made of, and keeps its public parts from being destroyed by any route. */
export function markViewer() {
  const queue = [/** @type {any} */ (viewer)];
  viewerParts.add(viewer);
  for (const object of queue) {
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(object))) {
      if (typeof value !== "object" || !value || viewerParts.has(value)) continue;
      viewerParts.add(value);
      if (/ (Object|Array)]/.test(Object.prototype.toString.call(value))) queue.push(value);
    }
  }
  for (const part of publicParts(viewer, new Set())) {
    if (typeof part.destroy === "function") Object.defineProperty(part, "destroy", { value() {} });
  }
}

/**
 * @param {any} object
 * @param {Set<any>} found
 */
function publicParts(object, found) {
  found.add(object);
  const keys = [...Object.keys(object), ...Object.getOwnPropertyNames(Object.getPrototypeOf(object) ?? {})];
  for (const key of keys.filter((each) => !isPrivate(each) && !RENDERER_RESOURCE.test(each))) {
    const value = attempt(() => object[key]);
    if (viewerParts.has(value) && !found.has(value) && !(value instanceof Node)) publicParts(value, found);
  }
  if (object instanceof Cesium.ImageryLayerCollection) publicParts(object.get(0), found);
  return found;
}

/**
 * Some of Cesium's getters throw before the first frame.
 * @param {() => any} read
 */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}
