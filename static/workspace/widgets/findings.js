// Shows violations from the server's checks, and errors from the globe.
import { withCodeSpans } from "../../common/code-spans.js";
import { html, when } from "../../vendor/lit-html.js";

/** @import { Run, Violation } from "../types.js" */

/** No rewrite of a layer can mend these failures. @type {Record<string, string>} */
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
 * @param {Run} run A run that failed.
 * @param {unknown} [remedy] A button that may mend it.
 */
export function runProblem(run, remedy) {
  return html`<div class="notice stack tight small ${canBeFixed(run) ? "danger" : "warning"}">
    <p>${OUTSIDE_CAUSES[run.cause] ?? OWN_CAUSES[run.cause] ?? "This layer raised an error."}</p>
    <p class="mono error-text">${run.line ? `Line ${run.line}: ${run.error}` : run.error}</p>
    ${when(remedy, () => html`<div>${remedy}</div>`)}
  </div>`;
}

/** @param {Violation} violation */
export function violationText({ message, hint, line, path }) {
  const place = line ? `Line ${line}` : path;
  return html`${when(place, () => html`<strong>${place}: </strong>`)}${withCodeSpans(message)}
    ${when(hint, () => html`<span class="muted">${withCodeSpans(hint)}</span>`)}`;
}

/**
 * @param {unknown[]} items
 * @param {"danger" | "warning" | "info"} tone
 */
export function findingList(items, tone) {
  const list = () => html`<ul class="findings ${tone}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
  return when(items.length, list);
}

/**
 * @param {Violation[]} violations
 * @param {"danger" | "warning"} tone
 */
export function violationList(violations, tone) {
  return findingList(violations.map(violationText), tone);
}

/**
 * @param {string} summary
 * @param {unknown} content
 */
export function disclosure(summary, content) {
  return html`<details class="small"><summary>${summary}</summary>${content}</details>`;
}
