// Shows the selected entity's name, description and properties.
import { wake } from "./loop.js";
import { clock, viewer } from "./viewer.js";

const REFRESH_MS = 500;
const MAX_ROWS = 200;
/** Hints for the camera that computed values carry. */
const HIDDEN_PROPERTIES = ["outlying", "over"];

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const [panel, title, description, table, follow] = [
  ".info",
  ".info h1",
  ".info-description",
  ".info dl",
  "[name=follow]",
].map(find);
let shown = "";
let timer = 0;

/**
 * @param {unknown} value
 * @returns {string}
 */
function format(value) {
  if (typeof value === "number") return String(Number(value.toPrecision(10)));
  const isData =
    Array.isArray(value) || (Object(value) === value && value?.toString === Object.prototype.toString);
  return (isData ? JSON.stringify(value) : String(value ?? "")).slice(0, 500);
}

/** @param {import("cesium").Entity} entity */
function rowsOf(entity) {
  const time = clock.currentTime;
  const rows = Object.entries(entity.properties?.getValue(time) ?? {})
    .filter(([name, value]) => value !== undefined && !HIDDEN_PROPERTIES.includes(name))
    .slice(0, MAX_ROWS)
    .map(([name, value]) => [name, format(value)]);
  const position = entity.position?.getValue(time);
  const place = position && Cesium.Cartographic.fromCartesian(position);
  if (!place) return rows;
  const [latitude, longitude] = [place.latitude, place.longitude].map((angle) =>
    Cesium.Math.toDegrees(angle).toFixed(4),
  );
  const height = Math.round(place.height);
  return [
    ...rows,
    ["Position", `${latitude}°, ${longitude}°${height ? `, ${height.toLocaleString("en")} m` : ""}`],
  ];
}

/**
 * @param {string} tag
 * @param {string} textContent
 */
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function refresh() {
  const entity = viewer.selectedEntity;
  clearTimeout(timer);
  panel.hidden = !entity;
  if (!entity) return;
  timer = window.setTimeout(refresh, REFRESH_MS);
  title.textContent =
    entity.name ||
    entity.label?.text?.getValue(clock.currentTime) ||
    (/^[\da-f-]{36}$/.test(entity.id) ? "Unnamed" : entity.id);
  follow.hidden = !entity.position;
  follow.ariaPressed = String(viewer.trackedEntity === entity);
  const html = String(/** @type {any} */ (entity.description)?.getValue(clock.currentTime) ?? "");
  // Sanitised, as every assignment of HTML in this frame is. Left alone if unchanged, so that it can be selected.
  if (html !== shown) description.innerHTML = shown = html;
  const rows = rowsOf(entity);
  if (rows.flat().join("") === table.textContent) return;
  table.replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

export function startInfoPanel() {
  const close = () => (viewer.selectedEntity = undefined);
  viewer.selectedEntityChanged.addEventListener(() => {
    // Not within the script's own call: a property that throws is no fault of the selection.
    queueMicrotask(refresh);
    wake();
  });
  find("[name=close]").addEventListener("click", close);
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  follow.addEventListener("click", () => {
    viewer.trackedEntity = viewer.trackedEntity === viewer.selectedEntity ? undefined : viewer.selectedEntity;
    refresh();
  });
}
