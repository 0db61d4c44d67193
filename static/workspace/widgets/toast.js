import { byId, el } from "../../common/dom.js";

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;

/**
 * An error stays until it is dismissed; other news leaves by itself.
 * @param {string} text
 * @param {"info" | "danger"} [tone]
 */
export function toast(text, tone = "info") {
  const toasts = byId("div", "toasts");
  const close = el("button", { class: "btn quiet small icon", "data-icon": "x", "aria-label": "Dismiss" });
  const node = el("div", { class: `toast notice ${tone}` }, el("span", { class: "grow" }, text), close);
  close.onclick = () => node.remove();
  const others = [...toasts.children].filter((other) => other.textContent !== text);
  toasts.replaceChildren(...others.slice(1 - MAX_SHOWN), node);
  // Showing it anew lifts it above any dialog opened since.
  toasts.hidePopover();
  toasts.showPopover();
  if (tone === "info") setTimeout(() => node.remove(), SHOWN_MS);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(messageOf(error), "danger");
}
