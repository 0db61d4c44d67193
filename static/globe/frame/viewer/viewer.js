// The one Viewer, and its base map.
import { hideEmptyEllipses, replaceImageryProvider } from "../../cesium-internals.js";
import { routeRequests } from "./requests.js";

/** @type {{ baseMaps: { name: string, url: string, credit: string }[], ionToken: string }} */
export const config = JSON.parse(document.getElementById("config")?.textContent ?? "");

routeRequests();
Cesium.Ion.defaultAccessToken = config.ionToken;

/** @param {(typeof config.baseMaps)[number]} map one with no URL is the bundled map */
function providerFor({ url, credit }) {
  const bundled = {
    url: `${document.baseURI}Assets/Textures/NaturalEarthII/{z}/{x}/{reverseY}.jpg`,
    tilingScheme: new Cesium.GeographicTilingScheme(),
    maximumLevel: 2,
  };
  const text = Object.assign(document.createElement("span"), { textContent: credit });
  return new Cesium.UrlTemplateImageryProvider({
    ...(url ? { url, maximumLevel: 19 } : bundled),
    credit: new Cesium.Credit(text.outerHTML, true),
  });
}

export const baseLayer = new Cesium.ImageryLayer(providerFor(config.baseMaps[0]));
export let baseMapName = config.baseMaps[0].name;

export const viewer = new Cesium.Viewer(/** @type {Element} */ (document.querySelector("main")), {
  baseLayer,
  baseLayerPicker: false,
  geocoder: false,
  fullscreenButton: false,
  navigationHelpButton: false,
  // Cesium's info box reaches into a nested iframe, which an opaque origin may not do.
  infoBox: false,
  // layers/settings.js decides which layer's clock applies.
  automaticallyTrackDataSourceClocks: false,
  useDefaultRenderLoop: false,
  showRenderLoopErrors: false,
  requestRenderMode: true,
});
export const { camera, clock, scene } = viewer;

// Without a graphics card, multisampling takes most of each frame's time.
const gl = scene.canvas.getContext("webgl2");
const renderer = gl?.getParameter(
  gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
);
if (/SwiftShader|llvmpipe|Software|Basic Render/i.test(renderer)) scene.msaaSamples = 1;

hideEmptyEllipses();

export const isContextLost = () => gl?.isContextLost() ?? true;

/**
 * Changes the base map. Its imagery layer stays the same object, so what scripts have set on it still applies.
 * @param {string} name
 */
export function setBaseMap(name) {
  const map = config.baseMaps.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!map) throw new Error(`There is no base map called "${name}".`);
  if (map.name === baseMapName) return;
  baseMapName = map.name;
  const index = viewer.imageryLayers.indexOf(baseLayer);
  viewer.imageryLayers.remove(baseLayer, false);
  replaceImageryProvider(baseLayer, providerFor(map));
  viewer.imageryLayers.add(baseLayer, index);
}
