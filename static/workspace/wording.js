// Phrases that several parts of the page share.

/** @import { Generation } from "./types.js" */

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

const IN_UTC = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const BYTE_UNITS = ["bytes", "kB", "MB", "GB", "TB"];

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** Gives "3 entities", or "" for a layer that has none. @param {Generation} generation */
export function entities(generation) {
  const number = generation.run?.entity_count ?? generation.entity_count;
  return number ? count(number, "entity", "entities") : "";
}

/** @param {Generation} generation A running generation. One that has a `build` already is being repaired. */
export function progress({ stage, build, attempt, max_attempts }) {
  const doing = STAGES[build && stage === "writing" ? "repairing" : stage] ?? "Starting";
  return attempt ? `${doing} · attempt ${attempt} of ${max_attempts}` : doing;
}

/** Gives "5 minutes ago" or "in 2 hours". @param {string} time ISO 8601 */
export function fromNow(time) {
  const ms = Date.parse(time) - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size);
  if (!unit) return ms > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(Math.round(ms / unit[1]), unit[0]);
}

/** Gives "4 Jan 2027, 18:05 UTC". @param {string} time ISO 8601 */
export function utcTime(time) {
  return `${IN_UTC.format(new Date(time))} UTC`;
}

/** Gives "2.6 MB", in the same powers of 1,000 as the server's limits. @param {number} bytes */
export function byteSize(bytes) {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), BYTE_UNITS.length - 1);
  return `${(rounded / 1000 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`;
}

/** @param {number} fraction */
export function percent(fraction) {
  return `${Math.round(fraction * 100)}%`;
}

/** Gives "a, b and c". @param {string[]} items */
export function listed(items) {
  return new Intl.ListFormat("en-GB").format(items);
}

/** Joins short facts into one line, and leaves out the empty ones. @param {...(string | false)} parts */
export function facts(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * Says what came of rebuilding layers, after a file was replaced or the scenario time was changed.
 * @param {Generation[]} rebuilds
 * @returns {{ text: string, tone: "info" | "warning" }}
 */
export function rebuildReport(rebuilds) {
  const failed = rebuilds.filter(({ status }) => status !== "verified").map(({ name }) => `“${name}”`);
  const rebuilt = rebuilds.length - failed.length;
  const sentences = [
    !rebuilds.length && "No layer needed rebuilding.",
    rebuilt && `Rebuilt ${count(rebuilt, "layer")}.`,
    failed.length && `Could not rebuild ${listed(failed)}; the chat says why.`,
    "Undo takes it back.",
  ];
  return { text: sentences.filter(Boolean).join(" "), tone: failed.length ? "warning" : "info" };
}
