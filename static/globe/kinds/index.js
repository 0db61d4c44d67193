// The kinds of layer. The frame, and so the workspace and a reviewer's replay, and exported pages all read this table.
import { loadCzml } from "./czml.js";

/** @typedef {(text: string, isCancelled: () => boolean) => Promise<import("cesium").DataSource>} DocumentLoader */

/**
 * By the `kind` of the server's target. A kind with a loader is a document, and one without is run as a script.
 * @type {Record<string, { load?: DocumentLoader }>}
 */
const KINDS = {
  czml: { load: loadCzml },
  script: {},
};

/** @param {string} name */
export function kindNamed(name) {
  if (!Object.hasOwn(KINDS, name)) throw new Error(`The globe has no kind of layer called "${name}".`);
  return KINDS[name];
}
