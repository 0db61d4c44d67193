// What the info panels of the frame and of an exported page say about an entity.

const MAX_ROWS = 200;
/** Computed values carry these properties as hints for the camera. */
const HIDDEN_PROPERTIES = ["outlying", "over"];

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

/** @param {import("cesium").Cartographic} place */
function formatPlace(place) {
  const [latitude, longitude] = [place.latitude, place.longitude].map((angle) =>
    Cesium.Math.toDegrees(angle).toFixed(4),
  );
  const height = Math.round(place.height);
  return `${latitude}°, ${longitude}°${height ? `, ${height.toLocaleString("en")} m` : ""}`;
}

/**
 * @param {import("cesium").Entity} entity
 * @param {import("cesium").JulianDate} time
 * @returns {{ title: string, rows: string[][], description: string }} The description is untrusted HTML.
 */
export function factsOf(entity, time) {
  const rows = Object.entries(entity.properties?.getValue(time) ?? {})
    .filter(([name, value]) => value !== undefined && !HIDDEN_PROPERTIES.includes(name))
    .slice(0, MAX_ROWS)
    .map(([name, value]) => [name, format(value)]);
  const position = entity.position?.getValue(time);
  const place = position && Cesium.Cartographic.fromCartesian(position);
  const id = /^[\da-f-]{36}$/.test(entity.id) ? "Unnamed" : entity.id;
  return {
    title: String(entity.name || entity.label?.text?.getValue(time) || id),
    rows: place ? [...rows, ["Position", formatPlace(place)]] : rows,
    description: String(/** @type {any} */ (entity.description)?.getValue(time) ?? ""),
  };
}
