/**
 * What pasted text evidently is, or null if it may be ordinary words.
 * @param {string} text
 * @returns {import("../types.js").Kind | null}
 */
export function kindOf(text) {
  if (/^\s*(```\w*\s*)?(\[\s*)?\{\s*"/.test(text)) return "czml";
  return /\b(viewer|Cesium|geo|console)\.[\w.]+\s*[(=]/.test(text) ? "script" : null;
}
