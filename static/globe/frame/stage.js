// The layers on the globe: adding and removing them, and finding the one behind an error.
import { bringIntoView } from "./camera.js";
import { CzmlLayer } from "./czml-layer.js";
import { explain, requestFailure } from "./errors.js";
import { draw, hold, nextFrame } from "./loop.js";
import { ScriptLayer } from "./script-layer.js";
import * as settings from "./settings.js";
import { fitTimeline } from "./view.js";
import { clock, viewer } from "./viewer.js";

/** How long to wait for geometry to be built, so that its bounds are known. */
const BUILD_WAIT_MS = 8000;

/** @typedef {import("./layer.js").Layer} Layer */

/** Oldest first. @type {Map<string, Layer>} */
const layers = new Map();

export const liveLayers = () => [...layers.values()].filter((layer) => !layer.disposed);

/** @param {Required<import("../globe.js").LayerSpec>} spec */
export async function addLayer(spec) {
  const { id, kind } = spec;
  removeLayer(id);
  const began = performance.now();
  const layer = kind === "czml" ? new CzmlLayer(spec) : new ScriptLayer(spec);
  layers.set(id, layer);
  const error = await layer.start(run(layer, spec));
  return { entityCount: error ? 0 : layer.entityCount, ms: layer.ms || performance.now() - began, error };
}

/**
 * @param {CzmlLayer | ScriptLayer} layer
 * @param {Required<import("../globe.js").LayerSpec>} spec
 */
async function run(layer, { visible, present }) {
  if (!layer.focus) hold();
  await layer.load();
  if (layer.disposed) return;
  if (!visible) layer.show(false);
  fitTimeline();
  if (!layer.focus || !visible) return hold();
  // Most render errors come with the first frame, and then count as the layer's result.
  await (present ? presentLayer(layer.id) : nextFrame());
}

/**
 * Starts a layer's clock and brings it into view, unless it has seen to these itself.
 * @param {string} id
 */
export async function presentLayer(id) {
  const layer = layers.get(id);
  if (!layer || layer.disposed) return;
  if (changesWithTime(layer) && !settings.hasWritten(layer, clock, "shouldAnimate")) {
    settings.assign(layer, clock, { shouldAnimate: true });
  }
  await (layer.movedCamera ? nextFrame() : built(layer));
  if (!layer.disposed && !layer.movedCamera) bringIntoView(layer.content);
}

/** @param {Layer} layer */
function changesWithTime(layer) {
  if (settings.hasWritten(layer, clock, "startTime") || settings.hasWritten(layer, clock, "multiplier")) return true;
  if (layer.content.primitives.some(hasParticles)) return true;
  const varies = (/** @type {any} */ value) => value?.isConstant === false;
  return layer.entities.some((entity) => {
    const parts = entity.propertyNames.map((name) => Reflect.get(entity, name)).filter(Boolean);
    return entity.availability || parts.some((part) => varies(part) || Object.values(part).some(varies));
  });
}

/** @param {any} collection */
function hasParticles(collection) {
  return Array.from({ length: collection.length }).some((_, i) => collection.get(i) instanceof Cesium.ParticleSystem);
}

/** @param {Layer} layer */
async function built(layer) {
  const until = performance.now() + BUILD_WAIT_MS;
  const isBuilding = (/** @type {any} */ collection) =>
    Array.from({ length: collection.length }).some((_, i) => collection.get(i).ready === false);
  do await nextFrame();
  while (!layer.disposed && (!clock.canAnimate || layer.content.primitives.some(isBuilding)) && performance.now() < until);
}

/** @param {string} id */
export function removeLayer(id) {
  layers.get(id)?.dispose();
  layers.delete(id);
}

/**
 * @param {string} id
 * @param {boolean} visible
 */
export function showLayer(id, visible) {
  const layer = layers.get(id);
  if (layer && !layer.disposed) layer.show(visible);
}

/** @param {string} id */
export async function zoomTo(id) {
  const layer = layers.get(id);
  if (!layer) return;
  await built(layer);
  if (!layer.disposed) bringIntoView(layer.content);
}

/** @param {string} id */
export async function countEntities(id) {
  await nextFrame();
  return layers.get(id)?.entityCount ?? 0;
}

/**
 * For an error that came from no layer's own update, such as a shader that does not compile:
 * hides the layers, newest first, until a frame can be drawn.
 * @param {unknown} error
 */
export function traceRenderError(error) {
  const suspects = liveLayers().filter((layer) => layer.visible).reverse();
  const hidden = [];
  // One that does not come again is most likely the newest layer's.
  let culprit = draw() ? undefined : suspects[0];
  for (const suspect of suspects) {
    if (culprit) break;
    suspect.show(false);
    hidden.push(suspect);
    if (!draw()) culprit = suspect;
  }
  for (const layer of hidden) if (layer !== culprit) layer.show(true);
  (culprit ?? suspects[0])?.fail(explain(error, null, "render"));
  return Boolean(culprit);
}

/**
 * Cesium only logs a tile, an image or a model that fails to load. It is put down to the newest layer that names its host.
 * @param {string} url
 * @param {number} [status]
 */
export function traceFailedRequest(url, status) {
  const problem = requestFailure(url, status);
  const mention = problem.cause === "ion" ? /Ion|World|Osm|Google/ : URL.parse(url)?.hostname.split(".").slice(-2).join(".");
  const layer = liveLayers().findLast(({ source }) => mention && source.match(mention));
  if (problem.cause !== "script") layer?.report({ ...problem, line: null });
}

export function describeLayers() {
  const entity = viewer.selectedEntity;
  const summary = (/** @type {Layer} */ { id, entities }) => {
    const names = entities.slice(0, 30).map((each) => String(each.name ?? each.id).slice(0, 80));
    return [id, { count: entities.length, names }];
  };
  return {
    selected: entity
      ? { layer: liveLayers().find((layer) => layer.owns(entity))?.id ?? null, id: String(entity.id).slice(0, 200), name: String(entity.name ?? "").slice(0, 200) }
      : null,
    entities: Object.fromEntries(liveLayers().map(summary)),
  };
}
