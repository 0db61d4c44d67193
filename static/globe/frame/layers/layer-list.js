// The layers on the globe: adding and removing them, and finding the one behind an error.
import { kindNamed } from "../../kinds/index.js";
import { membersOf } from "../../scene/collections.js";
import { hasRunOut, isTimed, variesWithTime } from "../../scene/timed-entities.js";
import { bringIntoView, mendCamera } from "../viewer/camera.js";
import { DocumentLayer } from "./document-layer.js";
import { explain, requestFailure } from "./errors.js";
import { stack } from "./layer.js";
import { draw, hold, nextFrame, wake } from "../viewer/render-loop.js";
import { ScriptLayer } from "../scripts/script-layer.js";
import * as settings from "./settings.js";
import { fitTimeline, setView } from "../viewer/view.js";
import { clock, viewer } from "../viewer/viewer.js";

/** How long to wait for geometry to be built, so that its bounds are known. */
const BUILD_WAIT_MS = 8000;
/** An error that cannot be traced is blamed on the newest layer only if that was added this recently. */
const SUSPECT_MS = 15_000;

/** @typedef {import("./layer.js").Layer} Layer */

/** Oldest first. @type {Map<string, Layer>} */
const layers = new Map();
/**
 * The ids in the order that the page gave, bottom first. It may name layers that are still to come.
 * @type {string[]}
 */
let chosenOrder = [];
/** The ids in the order of their first arrival, which a replaced layer keeps. @type {Set<string>} */
const arrivals = new Set();

export const liveLayers = () => [...layers.values()].filter((layer) => !layer.disposed);

/** @param {import("../../globe.js").LayerSpec} spec */
export async function addLayer(spec) {
  const { id, kind, visible = true } = spec;
  const { load } = kindNamed(kind);
  layers.get(id)?.dispose();
  layers.delete(id);
  const layer = load ? new DocumentLayer(spec, load) : new ScriptLayer(spec);
  layers.set(id, layer);
  arrivals.add(id);
  setOrder(chosenOrder);
  const error = await layer.start(run(layer, visible));
  return {
    entityCount: error ? 0 : layer.entityCount,
    ms: layer.ms || performance.now() - layer.addedAt,
    error,
  };
}

/**
 * @param {DocumentLayer | ScriptLayer} layer
 * @param {boolean} visible
 */
async function run(layer, visible) {
  if (!layer.focus) hold();
  await layer.load();
  if (layer.disposed) return;
  if (!visible) layer.show(false);
  fitTimeline();
  if (!layer.focus || !visible) return hold();
  // Most render errors come with the first frame, and then count as the layer's result.
  await (layer.present ? presentLayer(layer.id) : nextFrame());
}

/**
 * Starts a layer's clock and brings it into view, unless the layer has done so itself.
 * @param {string} id
 */
export async function presentLayer(id) {
  const layer = layers.get(id);
  if (!layer || layer.disposed) return;
  if (changesWithTime(layer) && !hasSetClock(layer, "shouldAnimate")) {
    settings.assign(layer, clock, { shouldAnimate: true });
  }
  await built(layer);
  if (!layer.disposed && !layer.movedCamera) bringIntoView(layer.content);
}

/**
 * @param {Layer} layer
 * @param {string} key
 */
const hasSetClock = (layer, key) => settings.writtenBy(layer, clock, key) !== undefined;

/** @param {Layer} layer */
function changesWithTime(layer) {
  return (
    hasSetClock(layer, "startTime") ||
    hasSetClock(layer, "multiplier") ||
    layer.content.primitives.some(hasParticles) ||
    layer.entities.some(variesWithTime)
  );
}

/** @param {any} collection */
function hasParticles(collection) {
  return membersOf(collection).some((primitive) => primitive instanceof Cesium.ParticleSystem);
}

/** @param {Layer} layer */
async function built(layer) {
  const until = performance.now() + BUILD_WAIT_MS;
  const isBuilding = (/** @type {any} */ collection) =>
    membersOf(collection).some((each) => each.ready === false && each.show);
  do await nextFrame();
  while (
    !layer.disposed &&
    (!clock.canAnimate || layer.content.primitives.some(isBuilding)) &&
    performance.now() < until
  );
}

/** @param {string} id */
export function removeLayer(id) {
  layers.get(id)?.dispose();
  layers.delete(id);
  arrivals.delete(id);
}

/** @param {string[]} ids bottom first. Layers that it leaves out go on top. */
export function setOrder(ids) {
  chosenOrder = ids;
  const ordered = [...new Set([...ids, ...arrivals])].flatMap((id) => layers.get(id) ?? []);
  stack.arrange(ordered.filter((layer) => !layer.disposed).map((layer) => layer.graphics));
}

/**
 * @param {string} id
 * @param {number} opacity
 */
export function setOpacity(id, opacity) {
  const layer = layers.get(id);
  if (layer) layer.graphics.opacity = opacity;
  wake();
}

/**
 * Restores a saved view. A script's clock seldom loops, so the saved time is dropped if it has run past the scene.
 * @param {Parameters<typeof setView>[0]} view
 */
export function restoreView(view) {
  const shown = liveLayers().filter((layer) => layer.visible);
  const hasTimedScript = shown.some((layer) => layer instanceof ScriptLayer && layer.entities.some(isTimed));
  if (view.clock && hasTimedScript && hasRunOut(view.clock, shown.flatMap((layer) => layer.entities)))
    setView({ ...view, clock: { ...view.clock, time: "" } });
  else setView(view);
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
 * Finds the layer behind an error that came from no layer's own update, such as a shader that does not compile.
 * It hides the layers, newest first, until a frame can be drawn.
 * @param {unknown} error
 * @returns {boolean} whether frames can be drawn again
 */
export function traceRenderError(error) {
  const suspects = liveLayers()
    .filter((layer) => layer.visible)
    .reverse();
  const newest = suspects.find((layer) => performance.now() - layer.addedAt < SUSPECT_MS);
  let culprit = mendCamera() ? suspects.find((layer) => layer.movedCamera) : newest;
  let failing = draw();
  const hidden = [];
  for (const suspect of suspects) {
    if (!failing) break;
    suspect.show(false);
    hidden.push(suspect);
    failing = draw();
    if (!failing) culprit = suspect;
  }
  for (const layer of hidden) if (layer !== culprit) layer.show(true);
  culprit?.fail(explain(error, null, "render"));
  return !failing;
}

/**
 * Reports a tile, an image or a model that failed to load, which Cesium would only log. The error goes to the
 * newest layer whose source names the host.
 * @param {string} url
 * @param {number} [status]
 */
export function traceFailedRequest(url, status) {
  const problem = requestFailure(url, status);
  const mention =
    problem.cause === "ion"
      ? /Ion|World|Osm|Google/
      : URL.parse(url)?.hostname.split(".").slice(-2).join(".");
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
      ? {
          layer: liveLayers().find((layer) => layer.owns(entity))?.id ?? null,
          id: String(entity.id).slice(0, 200),
          name: String(entity.name ?? "").slice(0, 200),
        }
      : null,
    entities: Object.fromEntries(liveLayers().map(summary)),
  };
}
