import { byId } from "../../common/dom.js";
import { html, render, repeat } from "../../vendor/lit-html.js";

/** @typedef {{ text: string, tone: "info" | "warning" | "danger" }} Toast */

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;

/** @type {Toast[]} */
let shown = [];

/**
 * Shows a short message. A warning or an error stays until it is dismissed; other news leaves by itself.
 * @param {string} text
 * @param {Toast["tone"]} [tone]
 */
export function toast(text, tone = "info") {
  const added = { text, tone };
  show([...shown.filter((other) => other.text !== text), added].slice(-MAX_SHOWN));
  // Showing the popover again lifts it above any dialog that has opened since.
  byId("div", "toasts").hidePopover();
  byId("div", "toasts").showPopover();
  if (tone === "info") setTimeout(() => dismiss(added), SHOWN_MS);
}

/** @param {Toast} dismissed */
function dismiss(dismissed) {
  show(shown.filter((other) => other !== dismissed));
}

/** @param {Toast[]} toasts */
function show(toasts) {
  shown = toasts;
  /** @param {Toast} each */
  const row = (each) =>
    html`<div class="toast notice ${each.tone}">
      <span class="grow">${each.text}</span>
      <button
        class="btn quiet small icon"
        data-icon="x"
        aria-label="Dismiss"
        @click=${() => dismiss(each)}
      ></button>
    </div>`;
  render(
    repeat(toasts, (each) => each, row),
    byId("div", "toasts"),
  );
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(messageOf(error), "danger");
}
