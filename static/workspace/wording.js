// Phrases that several parts of the page share.

/** @import { Generation } from "./types.js" */

export const KIND_NAMES = { script: "Script", czml: "CZML" };
export const UNTITLED = "New conversation";

/** @type {Record<string, string>} */
const STAGES = {
  matching: "Matching skills",
  thinking: "Thinking",
  writing: "Writing",
  verifying: "Verifying",
  repairing: "Repairing",
};

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** Empty for a layer with none, such as one that only moves the camera. @param {Generation} generation */
export function entities(generation) {
  const number = generation.run?.entity_count ?? generation.entity_count;
  return number ? count(number, "entity", "entities") : "";
}

/** @param {Generation} generation A running one. If it has been built before, this is a repair. */
export function progress({ stage, build, attempt, max_attempts }) {
  const doing = STAGES[build && stage === "writing" ? "repairing" : stage] ?? "Starting";
  return attempt ? `${doing} · attempt ${attempt} of ${max_attempts}` : doing;
}

/** "5 minutes ago", "in 2 hours". @param {string} time ISO 8601 */
export function fromNow(time) {
  const ms = Date.parse(time) - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size);
  if (!unit) return ms > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(Math.round(ms / unit[1]), unit[0]);
}
