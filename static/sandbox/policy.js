// What a script may not reach. Plain data with no imports, so that the verifier can read the same lists.

/** Exports of `Cesium` that run strings, load code, or change any object by name. */
export const WITHHELD_EXPORTS = [
  "Fullscreen",
  "TaskProcessor",
  "createMaterialPropertyDescriptor",
  "createPropertyDescriptor",
  "createRawPropertyDescriptor",
  "destroyObject",
  "getElement",
  "knockout",
  "knockout_3_5_1",
  "knockout_es5",
  "loadAndExecuteScript",
  "subscribeAndEvaluate",
  "wrapFunction",
];

/** Classes that would make a second globe. They still serve `instanceof`. */
export const WITHHELD_CONSTRUCTORS = ["CesiumWidget", "Context", "Scene", "Viewer"];

/** Methods, as `Class.member`, that load code or rebuild the Viewer. */
export const WITHHELD_METHODS = [
  "CesiumWidget.showErrorPanel",
  "Resource.fetchJsonp",
  "Viewer.extend",
  "buildModuleUrl.getCesiumBaseUrl",
  "buildModuleUrl.setBaseUrl",
];

/** What the stand-in for a canvas, an image or an element has. Of `style`, only `cursor`. */
export const STAND_IN_MEMBERS = ["width", "height", "clientWidth", "clientHeight", "toDataURL", "style"];

/** Of the browser's globals, those that scripts have besides timers and `console`. */
export const WEB_GLOBALS = ["Blob", "Intl", "TextDecoder", "TextEncoder", "URLSearchParams", "atob", "btoa"];

export const LIMITS = {
  /** How long a script may run without a pause: while its body runs, and in later callbacks. */
  startMs: 6000,
  callbackMs: 2000,
  /** One call to Cesium counts for at most this long, since it may be waiting for the graphics card. */
  longestCallMs: 100,
  memoryBytes: 256 * 2 ** 20,
  /** Cesium objects that a script holds at once. */
  handles: 1_000_000,
  /** Entities and primitives, with the members of collections. */
  things: 200_000,
  /** The limit for each of data sources, imagery layers, post-processing stages and input handlers. */
  attachments: 256,
  timers: 10_000,
  geoCalls: 500,
};

/** A script went past one of its limits. */
export class LimitError extends Error {}
