/** @import { Layer } from "../types.js" */
/**
 * A change to one layer, in which `index` is its new place in the order.
 * @typedef {Pick<Layer, "id"> & Partial<Layer> & { index?: number }} Edit
 */

/**
 * Gives the layers as they are with edits that the server does not have.
 * @param {Layer[]} stored
 * @param {Iterable<Edit>} edits The oldest comes first.
 */
export function withEdits(stored, edits) {
  const layers = [...stored];
  for (const { index, ...changes } of edits) {
    const from = layers.findIndex(({ id }) => id === changes.id);
    if (from < 0) continue;
    const [layer] = layers.splice(from, 1);
    layers.splice(index ?? from, 0, { ...layer, ...changes });
  }
  return layers;
}
