// What went wrong, at either gate, as the user reads it.
import { el, withCode } from "../../common/dom.js";

/** @import { Run, Violation } from "../types.js" */

/** Failures that no rewrite can mend. @type {Record<string, string>} */
const OUTSIDE_CAUSES = {
  network:
    "This layer could not download something that it needs. Check your connection, and that an admin has " +
    "allowed its origin, then reload the page.",
  ion: "This layer needs Cesium ion, which is not available. An admin can set CESIUM_ION_TOKEN to a valid token.",
};

/** @type {Record<string, string>} */
const OWN_CAUSES = {
  render: "This layer could not be drawn, so it was switched off.",
  limit: "This layer went over a time, memory or size limit, so it was stopped.",
};

/** @param {Run} run */
export function canBeFixed(run) {
  return !(run.cause in OUTSIDE_CAUSES);
}

/**
 * @param {Run} run One that failed.
 * @param {import("../../common/dom.js").Child} [remedy]
 */
export function runProblem(run, remedy) {
  return el(
    "div",
    { class: `notice stack tight small ${canBeFixed(run) ? "danger" : "warning"}` },
    el("p", {}, OUTSIDE_CAUSES[run.cause] ?? OWN_CAUSES[run.cause] ?? "This layer raised an error."),
    el("p", { class: "mono error-text" }, run.line ? `Line ${run.line}: ${run.error}` : run.error),
    remedy && el("div", {}, remedy),
  );
}

/** @param {Violation} violation */
export function violationText({ message, hint, line, path }) {
  const place = line ? `Line ${line}` : path;
  const advice = hint && el("span", { class: "muted" }, " ", ...withCode(hint));
  return [place && el("strong", {}, `${place}: `), ...withCode(message), advice];
}

/**
 * @param {Violation[]} violations
 * @param {"danger" | "warning"} tone
 */
export function violationList(violations, tone) {
  const items = violations.map((violation) => el("li", {}, ...violationText(violation)));
  return items.length > 0 && el("ul", { class: `findings ${tone}` }, ...items);
}

/**
 * @param {string} part
 * @param {string} summary
 * @param {...import("../../common/dom.js").Child} content
 */
export function disclosure(part, summary, ...content) {
  const heading = el("summary", { "data-part": `${part}-summary` }, summary);
  return el("details", { class: "small", "data-part": part }, heading, ...content);
}
