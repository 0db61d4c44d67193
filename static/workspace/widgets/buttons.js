import { el } from "../../common/dom.js";
import { toastError } from "./toast.js";

/**
 * Runs `action` on a click, one at a time, and shows the user its failure.
 * @param {HTMLButtonElement} button
 * @param {() => unknown} action
 */
export function onPress(button, action) {
  button.addEventListener("click", async () => {
    // Not `disabled`, which would drop the keyboard's focus.
    if (button.ariaBusy || button.ariaDisabled === "true") return;
    button.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toastError(error);
    } finally {
      button.ariaBusy = null;
    }
  });
  return button;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {{ icon?: string, look?: string }} [options]
 */
export function button(label, action, { icon, look = "" } = {}) {
  const attributes = { type: "button", class: `btn small ${look}`, "data-icon": icon, "data-part": label };
  return onPress(el("button", attributes, label), action);
}

/**
 * @param {string} icon
 * @param {string} label
 * @param {() => unknown} action
 * @param {Record<string, string>} [attributes]
 */
export function iconButton(icon, label, action, attributes = {}) {
  return onPress(el("button", { type: "button", ...iconLook(icon, label), ...attributes }), action);
}

/**
 * @param {string} icon
 * @param {string} label
 * @param {Record<string, string>} attributes
 */
export function iconLink(icon, label, attributes) {
  return el("a", { ...iconLook(icon, label), ...attributes });
}

/**
 * @param {string} icon
 * @param {string} label
 */
function iconLook(icon, label) {
  return {
    class: "btn quiet small icon",
    "data-icon": icon,
    "data-part": icon,
    "aria-label": label,
    title: label,
  };
}
