// Checks the type and bounds the size of what the frame sends, since a script may have taken the frame over.

const CAUSES = ["script", "render", "limit", "network", "ion"];
const MAX_TEXT = 2000;
const MAX_JSON = 100_000;

/** @param {unknown} value */
export function text(value) {
  return String(value).slice(0, MAX_TEXT).toWellFormed();
}

/** @param {unknown} value */
export function count(value) {
  return typeof value === "number" && value >= 0 && value < 2 ** 31 ? value : 0;
}

/**
 * @param {any} error
 * @returns {import("./globe.js").LayerError}
 */
export function checkedError({ message, line, cause }) {
  return {
    message: text(message),
    line: Math.floor(count(line)) || null,
    cause: CAUSES.includes(cause) ? cause : "script",
  };
}

/**
 * @param {any} result
 * @returns {import("./globe.js").LayerResult}
 */
export function checkedResult({ entityCount, ms, error }) {
  return {
    ok: !error,
    entityCount: Math.floor(count(entityCount)),
    ms: count(ms),
    error: error ? checkedError(error) : null,
  };
}

/**
 * @param {unknown} value
 * @returns {any}
 */
export function checkedJson(value) {
  const json = JSON.stringify(value);
  if (json.length > MAX_JSON) throw new Error("The globe's answer is too large.");
  return JSON.parse(json);
}
