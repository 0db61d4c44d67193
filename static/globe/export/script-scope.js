// The globals of a script in an exported page, where it runs natively. As in the sandbox, the script has
// collections of its own, a pinned present and its recorded `geo` answers.
import { dateClass, geoObject } from "../../sandbox/guest/portable-globals.js";
import { recordedAnswers } from "../recorded-answers.js";
import { ScriptTime } from "../scene/script-time.js";

let isInCallback = false;

/**
 * Runs a frame or a timer, during which the time of every script runs on.
 * @param {() => void} work
 */
export function asCallback(work) {
  isInCallback = true;
  try {
    work();
  } finally {
    isInCallback = false;
  }
}

/**
 * A view of `target` in which some members are replaced.
 * @template {object} T
 * @param {T} target
 * @param {object} members
 * @returns {T}
 */
function withMembers(target, members) {
  return new Proxy(target, {
    get: (_, key) => Reflect.get(Object.hasOwn(members, key) ? members : target, key),
    set: (_, key, value) => Reflect.set(target, key, value),
  });
}

/** @param {(callback: (...args: unknown[]) => void, ...rest: any[]) => unknown} schedule */
function timer(schedule) {
  return (/** @type {Function} */ callback, /** @type {unknown[]} */ ...rest) =>
    schedule((...args) => asCallback(() => callback(...args)), ...rest);
}

/**
 * @param {import("cesium").Viewer} viewer
 * @param {import("../scene/layer-graphics.js").LayerGraphics} graphics
 * @param {import("./player.js").ExportedLayer} layer
 * @param {() => boolean} keepsCamera whether the saved view is still to be restored, so that zooms are skipped
 */
export async function scriptScope(viewer, graphics, { name, geo, now }, keepsCamera) {
  const written = new Map();
  const time = new ScriptTime(now, { isInCallback: () => isInCallback, wroteToClock: (key) => written.get(key) });
  const clock = new Proxy(viewer.clock, {
    get: (target, key) => time.readClock(target, key),
    set(target, key, value) {
      written.set(key, value?.clone?.() ?? value);
      return Reflect.set(target, key, value);
    },
  });

  const defaultSource = new Cesium.CustomDataSource(name);
  await graphics.attach(defaultSource);
  const dataSources = new Cesium.DataSourceCollection();
  dataSources.dataSourceAdded.addEventListener((_, source) => {
    graphics.attach(source);
    source.clock?.getValue(clock);
  });
  dataSources.dataSourceRemoved.addEventListener((_, source) => graphics.detach(source));

  /** @param {"zoomTo" | "flyTo"} method */
  const zoom = (method) => async (/** @type {any} */ target, /** @type {any} */ options) =>
    keepsCamera() || viewer[method](target, options);
  const { primitives, groundPrimitives, imagery: imageryLayers } = graphics;
  const answer = recordedAnswers(geo);
  const globals = {
    viewer: withMembers(viewer, {
      entities: defaultSource.entities,
      dataSources,
      imageryLayers,
      clock,
      scene: withMembers(viewer.scene, { primitives, groundPrimitives, imageryLayers }),
      zoomTo: zoom("zoomTo"),
      flyTo: zoom("flyTo"),
    }),
    Cesium: withMembers(Cesium, { JulianDate: withMembers(Cesium.JulianDate, { now: time.julianNow.bind(time) }) }),
    Date: dateClass(() => time.now()),
    geo: geoObject((name, args) => time.awaitGeo(answer(name, args))),
    setTimeout: timer(setTimeout),
    setInterval: timer(setInterval),
    requestAnimationFrame: timer(requestAnimationFrame),
  };
  return { globals, time };
}
