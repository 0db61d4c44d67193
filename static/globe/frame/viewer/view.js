// The state that a conversation saves beside its layers: camera, clock, lighting and base map.
import { clockTimesAt, isInSpan } from "../../scene/script-time.js";
import { releaseCamera } from "./camera.js";
import { wake } from "./render-loop.js";
import { page } from "../page.js";
import { hasWriter, setBase } from "../layers/settings.js";
import { baseMapName, camera, clock, config, scene, setBaseMap, viewer } from "./viewer.js";

const { JulianDate } = Cesium;
const { toDegrees, toRadians } = Cesium.Math;
const SETTLE_MS = 400;
const [EARLIEST, LATEST] = ["0001-01-02", "9999-01-01"].map((date) => JulianDate.fromIso8601(date));

/** @type {string | undefined} */
let scenarioTime;
/** Whether the page has set the clock's time, from a saved view or at the user's request. */
let isTimeChosen = false;

export function getView() {
  const { longitude, latitude, height } = camera.positionCartographic;
  const [heading, pitch, roll] = [camera.heading, camera.pitch, camera.roll].map((angle) =>
    toDegrees(angle ?? 0),
  );
  return {
    camera: { longitude: toDegrees(longitude), latitude: toDegrees(latitude), height, heading, pitch, roll },
    clock: {
      time: JulianDate.toIso8601(clock.currentTime, 3),
      playing: clock.shouldAnimate,
      multiplier: clock.multiplier,
    },
    lighting: scene.globe?.enableLighting ?? false,
    baseMap: baseMapName,
  };
}

/** @param {Partial<ReturnType<typeof getView>>} view */
export function setView(view) {
  if (view.camera) {
    const { longitude, latitude, height, heading = 0, pitch = -90, roll = 0 } = view.camera;
    releaseCamera();
    camera.setView({
      destination: Cesium.Cartesian3.fromDegrees(longitude, latitude, height),
      orientation: { heading: toRadians(heading), pitch: toRadians(pitch), roll: toRadians(roll) },
    });
  }
  if (view.clock) setClock(view.clock);
  if (view.lighting !== undefined) setLighting(view.lighting);
  // An admin may have taken the saved map away since.
  if (config.baseMaps.some(({ name }) => name === view.baseMap)) setBaseMap(String(view.baseMap));
}

/** @param {{ playing?: boolean | null, multiplier?: number | null, time?: string | null }} changes */
export function setClock({ playing, multiplier, time }) {
  if (time) moveTo(JulianDate.fromIso8601(time));
  clock.multiplier = multiplier ?? clock.multiplier;
  clock.shouldAnimate = playing ?? clock.shouldAnimate;
  wake();
}

/** @param {import("cesium").JulianDate} time */
function moveTo(time) {
  isTimeChosen = true;
  clock.currentTime = time;
  if (isInSpan(clock, time)) return;
  // A layer's clock stops looping when it is set outside its span, or it would jump straight back.
  if (hasWriter(clock, "startTime")) clock.clockRange = Cesium.ClockRange.UNBOUNDED;
  else Object.assign(clock, clockTimesAt(time));
  fitTimeline();
}

/**
 * Sets where the clock stands when no layer sets it. The first scenario time yields to a saved view, whichever
 * arrives first. A later one is a change by the user, and moves the clock.
 * @param {string} time
 */
export function setScenarioTime(time) {
  const moves = scenarioTime ? time !== scenarioTime : !isTimeChosen;
  scenarioTime = time;
  if (!moves) return;
  setBase(clock, clockTimesAt(JulianDate.fromDate(new Date(time))));
  fitTimeline();
  wake();
}

/** @param {boolean} enabled */
export function setLighting(enabled) {
  if (scene.globe) scene.globe.enableLighting = enabled;
  wake();
}

/**
 * A data source's clock with usable times. CZML puts the years 0000 and 9999 for times that are left out, and
 * the clock's widgets cannot show those.
 * @param {import("cesium").DataSourceClock} wanted
 */
export function boundedSpan(wanted) {
  const [start, stop, current] = [wanted.startTime, wanted.stopTime, wanted.currentTime].map((time) =>
    time && JulianDate.lessThan(EARLIEST, time) && JulianDate.lessThan(time, LATEST)
      ? time.clone()
      : undefined,
  );
  const currentTime =
    current ?? start ?? (stop ? JulianDate.addDays(stop, -1, new JulianDate()) : clock.currentTime);
  return {
    startTime: start ?? currentTime.clone(),
    stopTime: stop ?? JulianDate.addDays(currentTime, 1, new JulianDate()),
    currentTime: currentTime.clone(),
    clockRange: (stop && wanted.clockRange) ?? Cesium.ClockRange.UNBOUNDED,
  };
}

let shownSpan = "";

/** Shows the clock's span on the timeline, if that has changed. */
export function fitTimeline() {
  const span = `${clock.startTime}/${clock.stopTime}`;
  if (span !== shownSpan && JulianDate.lessThan(clock.startTime, clock.stopTime)) {
    viewer.timeline.zoomTo(clock.startTime, clock.stopTime);
  }
  shownSpan = span;
}

let timer = 0;

export function announceView() {
  clearTimeout(timer);
  timer = window.setTimeout(() => page.tell("view", getView()), SETTLE_MS);
}

export function watchView() {
  camera.moveEnd.addEventListener(announceView);
  for (const widget of [viewer.animation, viewer.timeline])
    widget.container.addEventListener("pointerup", announceView);
}
