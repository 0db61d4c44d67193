import { html } from "../../vendor/lit-html.js";
import { targetOf } from "../targets.js";

/** @param {string} kind */
export function kindBadge(kind) {
  return html`<span class="badge">${targetOf(kind).label}</span>`;
}

export function noModelBadge() {
  return html`<span class="badge" title="No model wrote this">No model</span>`;
}

/** A line that says what is under way. @param {string} text */
export function busyLine(text) {
  return html`<p class="headline small"><span class="spinner"></span>${text}</p>`;
}
