// Starts the globe, and lists what the page may ask of it.
import { isFlying } from "../cesium-internals.js";
import { requestFailed } from "./viewer/requests.js";
import { flyTo } from "./viewer/camera.js";
import { startInfoPanel } from "./viewer/info-panel.js";
import { startKeyboard } from "./viewer/keyboard.js";
import { lockDown } from "./lockdown.js";
import { draw, nextFrame, startLoop, wake } from "./viewer/render-loop.js";
import { page } from "./page.js";
import { engine } from "./scripts/script-layer.js";
import { markViewer } from "./scripts/viewer-parts.js";
import * as layers from "./layers/layer-list.js";
import { announceView, getView, setClock, setLighting, setScenarioTime, watchView } from "./viewer/view.js";
import { clock, scene, setBaseMap } from "./viewer/viewer.js";

const SCREENSHOT_WAIT_MS = 5000;

/** @param {unknown} error */
function onError(error) {
  if (!layers.traceRenderError(error)) setTimeout(() => page.tell("broken"));
}

/** @param {{ width?: number, type?: string }} options */
async function screenshot({ width, type = "image/png" }) {
  const until = performance.now() + SCREENSHOT_WAIT_MS;
  const isChanging = () => isFlying(scene.camera) || !clock.canAnimate || scene.globe?.tilesLoaded === false;
  do await nextFrame();
  while (isChanging() && performance.now() < until);
  // WebGL clears the canvas after each task, so the frame is drawn and copied in the same one.
  draw();
  const copy = document.createElement("canvas");
  copy.width = Math.min(width ?? Infinity, scene.canvas.width);
  copy.height = Math.round((scene.canvas.height * copy.width) / scene.canvas.width);
  copy.getContext("2d")?.drawImage(scene.canvas, 0, 0, copy.width, copy.height);
  return copy.toDataURL(type, 0.8);
}

function describe() {
  const { camera, clock } = getView();
  const { longitude, latitude, height, heading, pitch } = camera;
  return { camera: { longitude, latitude, height, heading, pitch }, clock, ...layers.describeLayers() };
}

/**
 * @template {any[]} Args
 * @param {(...args: Args) => unknown} command
 */
function changesView(command) {
  return async (/** @type {Args} */ ...args) => {
    const result = await command(...args);
    wake();
    announceView();
    return result;
  };
}

markViewer();
lockDown();
watchView();
startInfoPanel();
startKeyboard();
requestFailed.addEventListener(layers.traceFailedRequest);
scene.canvas.addEventListener("webglcontextlost", () => page.tell("broken"));
startLoop({
  isAnimated: () => layers.liveLayers().some((layer) => layer.visible && layer.isAnimated),
  onError,
});

export const prepared = engine;
export const commands = {
  addLayer: layers.addLayer,
  removeLayer: layers.removeLayer,
  showLayer: layers.showLayer,
  setOpacity: layers.setOpacity,
  setOrder: layers.setOrder,
  presentLayer: layers.presentLayer,
  zoomTo: layers.zoomTo,
  countEntities: layers.countEntities,
  flyTo,
  setClock: changesView(setClock),
  setLighting: changesView(setLighting),
  setBaseMap: changesView(setBaseMap),
  getView,
  setView: layers.restoreView,
  setScenarioTime,
  describe,
  screenshot,
};
