// Hooks around the few Cesium methods whose effect must be tied to the calling layer. Other calls have none.
import { receiverFor, refusal } from "../../../sandbox/membrane.js";
import { inputActionsOf, pendingZoom, stageNamed } from "../../cesium-internals.js";
import { releaseCamera } from "../viewer/camera.js";
import * as settings from "../layers/settings.js";
import { viewerParts } from "./viewer-parts.js";
import { camera, scene, viewer } from "../viewer/viewer.js";

const { Camera, CesiumWidget, CreditDisplay, Event, EventHelper, Scene, ScreenSpaceEventHandler, Viewer } =
  Cesium;
const Stages = Cesium.PostProcessStageCollection;
const CAMERA_MOVES = /^(fly|setView|look|move(?!Start|End)|rotate|twist|zoom|viewBounding)/;

/**
 * @typedef {object} Call
 * @property {import("./script-layer.js").ScriptLayer} layer
 * @property {any} self
 * @property {any[]} args may be changed before `proceed`
 * @property {() => any} proceed
 * @typedef {(call: Call) => unknown} Hook
 */

/** @type {Map<Function, Hook>} */
export const hooks = new Map();

/**
 * @param {Function} type
 * @param {string[]} names
 * @param {Hook} hook
 */
function on(type, names, hook) {
  for (const name of names) hooks.set(type.prototype[name], hook);
}

/** Resolves in a later task. If it resolved at once, a tour that loops for ever would never pause. */
const soon = () => new Promise((resolve) => setTimeout(resolve, 0, true));

/**
 * The hook for a method that registers `args[index]` with an event.
 * @param {number} index
 * @returns {Hook}
 */
function listens(index) {
  return ({ layer, self, args, proceed }) => {
    const [event, listener] = [self, ...args].slice(index);
    if (typeof listener === "function") {
      layer.own.listeners.add(listener);
      if (!layer.isScripts(listener)) args[index + 1] = receiverFor(listener, args[index + 1]);
    }
    if (viewerParts.has(event)) layer.own.events.add(event);
    return proceed();
  };
}

on(Event, ["addEventListener"], listens(0));
on(EventHelper, ["add"], listens(1));

on(ScreenSpaceEventHandler, ["setInputAction", "removeInputAction"], ({ layer, self, args, proceed }) => {
  const sets = typeof args[0] === "function";
  if (sets) layer.own.listeners.add(args[0]);
  const [type, modifier] = args.slice(sets ? 1 : 0);
  // Setting or removing an action on `viewer.screenSpaceEventHandler` also switches off the Viewer's default one.
  const defaults = inputActionsOf(viewer.screenSpaceEventHandler);
  if (self === layer.own.handler && modifier === undefined && type in defaults) {
    settings.assign(layer, defaults, { [type]: undefined });
  }
  return proceed();
});

const cameraMoves = Object.getOwnPropertyNames(Camera.prototype).filter((name) => CAMERA_MOVES.test(name));
on(Camera, cameraMoves, ({ layer, self, proceed }) => {
  if (self === camera) layer.noteCameraMove();
  return proceed();
});
on(Camera, ["lookAt", "lookAtTransform"], ({ layer, self, proceed }) => {
  if (self === camera) {
    layer.noteCameraMove();
    layer.own.undo.set("camera lock", releaseCamera);
  }
  return proceed();
});
on(Camera, ["flyTo", "flyToBoundingSphere"], ({ layer, args, proceed }) => {
  layer.noteCameraMove();
  if (!layer.isRestoring) return proceed();
  // A restored layer's flights end at once, and the camera is put back afterwards.
  const index = args[0] instanceof Cesium.BoundingSphere ? 1 : 0;
  const complete = args[index]?.complete;
  args[index] = { ...args[index], duration: 0, complete: () => complete && soon().then(() => complete()) };
  return proceed();
});
on(Camera, ["switchToOrthographicFrustum", "switchToPerspectiveFrustum"], ({ layer, self, proceed }) =>
  settings.record(layer, self, "frustum", proceed),
);
for (const type of [Viewer, CesiumWidget]) {
  on(type, ["zoomTo", "flyTo"], ({ layer, proceed }) => {
    layer.noteCameraMove();
    if (layer.isRestoring) return soon();
    const zoom = proceed();
    // A zoom that is still waiting is cancelled with the layer, since its target is then destroyed.
    layer.own.undo.set("zoom", () => pendingZoom(viewer) === zoom && viewer.zoomTo([]));
    return zoom;
  });
  on(type, ["addController"], ({ layer, self, args, proceed }) => {
    layer.own.undo.set(args[0], () => self.removeController(args[0]));
    return proceed();
  });
}

on(Scene, ["morphTo2D", "morphTo3D", "morphToColumbusView"], ({ layer, args, proceed }) => {
  const { mode } = scene;
  layer.noteCameraMove();
  if (!layer.own.undo.has("mode") && mode !== Cesium.SceneMode.MORPHING) {
    layer.own.undo.set("mode", () => (scene.mode = mode));
  }
  if (layer.isRestoring) args[0] = 0;
  return proceed();
});
on(Scene, ["setTerrain"], ({ layer, args: [terrain] }) => {
  const use = () =>
    layer.disposed || settings.assign(layer, scene.globe, { terrainProvider: terrain.provider });
  if (terrain.ready) use();
  else terrain.readyEvent.addEventListener(use);
  return terrain;
});
on(CreditDisplay, ["addStaticCredit"], ({ layer, self, args, proceed }) => {
  layer.own.undo.set(args[0], () => self.removeStaticCredit(args[0]));
  return proceed();
});

on(Stages, ["add"], ({ layer, self, args: [stage], proceed }) => {
  if (self !== scene.postProcessStages) return proceed();
  // A stage replaces another layer's stage of the same name, since names must be unique and Cesium's are fixed.
  const namesake = stage?.name && stageNamed(self, stage.name);
  if (namesake && !layer.own.stages.has(namesake) && !viewerParts.has(namesake)) self.remove(namesake);
  proceed();
  layer.own.stages.add(stage);
  return stage;
});
on(Stages, ["remove"], ({ layer, self, args: [stage], proceed }) =>
  self !== scene.postProcessStages || layer.own.stages.delete(stage) ? proceed() : false,
);
on(Stages, ["removeAll"], ({ layer, self, proceed }) => {
  if (self !== scene.postProcessStages) return proceed();
  for (const stage of layer.own.stages) self.remove(stage);
  layer.own.stages.clear();
});

on(Cesium.PropertyBag, ["addProperty"], ({ args: [name], proceed }) => {
  if (name === "__proto__") throw refusal("Changing a prototype");
  return proceed();
});
