// Plays an exported scene on stock CesiumJS. The asset build bundles it, and the bundle is copied into the page.
import { html, render } from "lit-html";
import { startWorkersFromMemory, wrapFrames } from "../cesium-internals.js";
import { kindNamed } from "../kinds/index.js";
import { factsOf } from "../scene/entity-facts.js";
import { LayerGraphics } from "../scene/layer-graphics.js";
import { LayerStack } from "../scene/layer-stack.js";
import { clockTimesAt } from "../scene/script-time.js";
import { hasRunOut, isTimed } from "../scene/timed-entities.js";
import { asCallback, scriptScope } from "./script-scope.js";

/**
 * @typedef {object} ExportedLayer
 * @property {string} name
 * @property {string} kind
 * @property {string} source
 * @property {import("../recorded-answers.js").RecordedCall[]} geo
 * @property {number} [opacity]
 * @property {string | null} [now] the scenario time that it was made for
 */

/** @type {{ layers: ExportedLayer[], view: any }} */
const { layers, view } = JSON.parse(document.getElementById("scene")?.textContent ?? "");
const problems = /** @type {HTMLElement} */ (document.getElementById("problems"));
const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
/** A script that is still waiting after this long, as a tour does, goes on while the next layer starts. */
const PATIENCE_MS = 300;

startWorkersFromMemory();
const viewer = new Cesium.Viewer(/** @type {Element} */ (document.querySelector("main")), {
  baseLayer: Cesium.ImageryLayer.fromProviderAsync(
    Cesium.TileMapServiceImageryProvider.fromUrl(Cesium.buildModuleUrl("Assets/Textures/NaturalEarthII")),
  ),
  baseLayerPicker: false,
  geocoder: false,
  // Cesium's info box cannot reach its own iframe in a page that was opened from disk.
  infoBox: false,
  navigationHelpButton: false,
});
const stack = new LayerStack(viewer);
// Scripts call `imageryLayers.removeAll()`, which would destroy the base map that all layers share.
stack.baseLayer.destroy = () => {};
let keepsCamera = Boolean(view.camera);
let hasTimedScript = false;

/** @param {ExportedLayer} layer */
async function play(layer) {
  const report = (/** @type {any} */ error) => {
    problems.textContent += `${layer.name}: ${error?.message ?? error}\n`;
    problems.hidden = false;
  };
  const graphics = new LayerGraphics(stack, {
    onError(error) {
      if (graphics.visible) report(error);
      graphics.show(false);
    },
    showBaseMap: (show) => (stack.baseLayer.show = show),
  });
  graphics.opacity = layer.opacity ?? 1;
  try {
    const { load } = kindNamed(layer.kind);
    if (load) await graphics.attach(await load(layer.source, () => false));
    else await runScript(layer, graphics, report);
  } catch (error) {
    report(error);
  }
  return graphics;
}

/**
 * @param {ExportedLayer} layer
 * @param {LayerGraphics} graphics
 * @param {(error: unknown) => void} report
 */
async function runScript(layer, graphics, report) {
  const { globals, time } = await scriptScope(viewer, graphics, layer, () => keepsCamera);
  const body = new AsyncFunction(...Object.keys(globals), `{${layer.source}\n}`)(...Object.values(globals));
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  await Promise.race([body.then(() => time.endBody(), report), patience]);
  Object.assign(viewer.clock, time.clockChanges(viewer.clock, graphics.entities));
  hasTimedScript ||= graphics.entities.some(isTimed);
}

/** @param {import("cesium").Entity | undefined} entity */
function showInfo(entity) {
  const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
  frame.hidden = !entity;
  if (!entity) return;
  const { title, rows, description } = factsOf(entity, viewer.clock.currentTime);
  const facts = document.createElement("div");
  render(html`<b>${title}</b>${rows.map(([name, value]) => html`<br />${name}: ${value}`)}`, facts);
  // The description is HTML, and the iframe's sandbox keeps it from running scripts.
  frame.srcdoc = `<body style="font: 14px system-ui">${facts.innerHTML}<p>${description}`;
}

/** @param {import("cesium").Entity[]} entities */
function restoreView(entities) {
  const { camera, clock, lighting } = view;
  if (camera && !viewer.trackedEntity) {
    const [heading, pitch, roll] = [camera.heading, camera.pitch, camera.roll].map(Cesium.Math.toRadians);
    const destination = Cesium.Cartesian3.fromDegrees(camera.longitude, camera.latitude, camera.height);
    viewer.camera.cancelFlight();
    viewer.camera.setView({ destination, orientation: { heading, pitch, roll } });
  }
  if (clock) {
    viewer.clock.multiplier = clock.multiplier;
    if (clock.time && !(hasTimedScript && hasRunOut(clock, entities)))
      viewer.clock.currentTime = Cesium.JulianDate.fromIso8601(clock.time);
  }
  viewer.timeline.zoomTo(
    viewer.clock.startTime,
    Cesium.JulianDate.addSeconds(viewer.clock.stopTime, 1, new Cesium.JulianDate()),
  );
  viewer.clock.shouldAnimate = clock?.playing ?? true;
  viewer.scene.globe.enableLighting = lighting ?? viewer.scene.globe.enableLighting;
  keepsCamera = false;
}

async function playScene() {
  const now = layers.findLast((layer) => layer.now)?.now;
  if (now) Object.assign(viewer.clock, clockTimesAt(Cesium.JulianDate.fromDate(new Date(now))));
  const played = [];
  for (const layer of layers) played.push(await play(layer));
  restoreView(played.flatMap((graphics) => graphics.entities));
  document.body.dataset.ready = "";
}

Object.assign(window, { viewer });
wrapFrames(viewer, asCallback);
viewer.selectedEntityChanged.addEventListener(showInfo);
playScene();
