// The kinds of layer that the server has registered. The page knows of no others.
import { boot } from "./boot.js";

/** @import { Target } from "./types.js" */

/** @param {string} kind */
export function targetOf(kind) {
  return /** @type {Target} */ (boot.targets.find((target) => target.kind === kind));
}

/**
 * The target that pasted text is evidently written for. Text that may be ordinary words has none.
 * @param {string} text
 */
export function targetOfText(text) {
  const isJson = /^\s*(```\w*\s*)?(\[\s*)?\{\s*"/.test(text);
  const isCode = /\b(viewer|Cesium|geo|console)\.[\w.]+\s*[(=]/.test(text);
  return boot.targets.find(({ language }) => (isJson ? language === "json" : isCode && language === "js"));
}

/**
 * The target of a file that holds code. JSON may be data, so the server's readers decide what it is.
 * @param {string} name
 */
export function targetOfCodeFile(name) {
  return boot.targets.find(
    ({ language, suffixes }) =>
      language === "js" && suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)),
  );
}
