// Plays an exported scene on stock CesiumJS. It is copied into the exported page, with the one module it imports.
import { recordedAnswers } from "./recorded-answers.js";

/** @typedef {{ name: string, kind: string, source: string, geo: import("./recorded-answers.js").RecordedCall[] }} Layer */

/** @type {{ layers: Layer[], view: any }} */
const { layers, view } = JSON.parse(document.getElementById("scene")?.textContent ?? "");
const problems = /** @type {HTMLElement} */ (document.getElementById("problems"));
const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
/** A script that is still waiting after this long, as a tour does, goes on while the next starts. */
const PATIENCE_MS = 300;

/** @param {string} message */
function report(message) {
  problems.textContent += `${message}\n`;
  problems.hidden = false;
}

if (typeof Cesium === "undefined")
  report("CesiumJS could not be loaded. This page needs an internet connection.");

// To use Cesium ion, put your own token here.
Cesium.Ion.defaultAccessToken = "";
startWorkersFromMemory();
const viewer = new Cesium.Viewer(/** @type {Element} */ (document.querySelector("main")), {
  baseLayer: Cesium.ImageryLayer.fromProviderAsync(
    Cesium.TileMapServiceImageryProvider.fromUrl(Cesium.buildModuleUrl("Assets/Textures/NaturalEarthII")),
  ),
  baseLayerPicker: false,
  geocoder: false,
  // It cannot reach its own frame in a page opened from disk.
  infoBox: false,
  navigationHelpButton: false,
});
let restoring = Boolean(view.camera);

/** In a page opened from disk, a worker can load no other script, so each gets all of Cesium's embedded ones. */
function startWorkersFromMemory() {
  Reflect.set(Cesium.TaskProcessor, "_canTransferArrayBuffer", Promise.resolve(true));
  Object.defineProperty(Cesium.TaskProcessor.prototype, "_worker", {
    get() {
      const code = [Reflect.get(window, "CESIUM_WORKERS"), `;CesiumWorkers.${this._workerPath}();`];
      return (this.worker ??= new Worker(URL.createObjectURL(new Blob(code, { type: "text/javascript" }))));
    },
  });
}

/** @param {Layer["geo"]} calls */
function recordedGeo(calls) {
  const answer = recordedAnswers(calls);
  return new Proxy(
    {},
    {
      get:
        (_, name) =>
        (/** @type {unknown[]} */ ...args) =>
          answer(String(name), args),
    },
  );
}

/**
 * The Viewer with entities of the script's own, so that scripts do not disturb each other or the saved view.
 * @param {import("cesium").DataSource} source
 */
function viewerWith(source) {
  return new Proxy(viewer, {
    get(_, key) {
      if (key === "entities") return source.entities;
      if (restoring && (key === "zoomTo" || key === "flyTo")) return async () => true;
      return Reflect.get(viewer, key);
    },
    set: (_, key, value) => Reflect.set(viewer, key, value),
  });
}

/** @param {Layer} layer */
async function play({ name, kind, source, geo }) {
  const failed = (/** @type {any} */ error) => report(`${name}: ${error?.message ?? error}`);
  if (kind === "czml")
    return viewer.dataSources.add(Cesium.CzmlDataSource.load(JSON.parse(source))).catch(failed);
  const entities = await viewer.dataSources.add(new Cesium.CustomDataSource(name));
  const run = async () =>
    new AsyncFunction("viewer", "geo", `{${source}\n}`)(viewerWith(entities), recordedGeo(geo));
  await Promise.race([run().catch(failed), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}

/** @param {import("cesium").Entity | undefined} entity */
function showInfo(entity) {
  const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
  const escaped = (/** @type {unknown} */ text) => new Option(String(text)).innerHTML;
  const time = viewer.clock.currentTime;
  const rows = Object.entries(entity?.properties?.getValue(time) ?? {}).map(
    ([key, value]) => `<br>${escaped(key)}: ${escaped(value)}`,
  );
  frame.hidden = !entity;
  // The frame's sandbox keeps a description from running scripts.
  frame.srcdoc = `<body style="font: 14px system-ui"><b>${escaped(entity?.name ?? "")}</b>${rows.join("")}
    <p>${/** @type {any} */ (entity?.description)?.getValue(time) ?? ""}`;
}

function restoreView() {
  const { camera, clock, lighting } = view;
  if (camera && !viewer.trackedEntity) {
    const [heading, pitch, roll] = [camera.heading, camera.pitch, camera.roll].map(Cesium.Math.toRadians);
    const destination = Cesium.Cartesian3.fromDegrees(camera.longitude, camera.latitude, camera.height);
    viewer.camera.cancelFlight();
    viewer.camera.setView({ destination, orientation: { heading, pitch, roll } });
  }
  if (clock) {
    const currentTime = Cesium.JulianDate.fromIso8601(clock.time);
    Object.assign(viewer.clock, { currentTime, multiplier: clock.multiplier });
  }
  viewer.timeline.zoomTo(
    viewer.clock.startTime,
    Cesium.JulianDate.addSeconds(viewer.clock.stopTime, 1, new Cesium.JulianDate()),
  );
  viewer.clock.shouldAnimate = clock?.playing ?? true;
  viewer.scene.globe.enableLighting = lighting ?? viewer.scene.globe.enableLighting;
  restoring = false;
}

Object.assign(window, { viewer });
viewer.selectedEntityChanged.addEventListener(showInfo);
for (const layer of layers) await play(layer);
restoreView();
document.body.dataset.ready = "";
