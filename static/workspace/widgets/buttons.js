import { html, ifDefined } from "../../vendor/lit-html.js";
import { toastError } from "./toast.js";

/** @typedef {(button: HTMLButtonElement) => unknown} Action */

/**
 * A click listener that runs `action`, ignores clicks until it has ended, and shows the user its failure.
 * @param {Action} action
 * @returns {(event: Event) => Promise<void>}
 */
export function pressListener(action) {
  return async (event) => {
    const button = /** @type {HTMLButtonElement} */ (event.currentTarget);
    // The `disabled` attribute is not used, because it would drop the keyboard's focus.
    if (button.ariaBusy || button.ariaDisabled === "true") return;
    button.ariaBusy = "true";
    try {
      await action(button);
    } catch (error) {
      toastError(error);
    } finally {
      button.ariaBusy = null;
    }
  };
}

/**
 * Gives an action to a button that the page's template provides.
 * @param {HTMLButtonElement} button
 * @param {Action} action
 */
export function onPress(button, action) {
  button.addEventListener("click", pressListener(action));
  return button;
}

/**
 * @param {string} label
 * @param {Action} action
 * @param {{ icon?: string, look?: string }} [options]
 */
export function button(label, action, { icon, look = "" } = {}) {
  return html`<button
    type="button"
    class="btn small ${look}"
    data-icon=${ifDefined(icon)}
    @click=${pressListener(action)}
  >${label}</button>`;
}

/**
 * @param {string} icon
 * @param {string} label
 * @param {Action} action
 * @param {{ pressed?: boolean, disabled?: boolean }} [state]
 */
export function iconButton(icon, label, action, { pressed, disabled } = {}) {
  return html`<button
    type="button"
    class="btn quiet small icon"
    data-icon=${icon}
    aria-label=${label}
    title=${label}
    aria-pressed=${ifDefined(pressed)}
    aria-disabled=${ifDefined(disabled)}
    @click=${pressListener(action)}
  ></button>`;
}

/**
 * @param {string} icon
 * @param {string} label
 * @param {{ href: string, target?: string, download?: boolean }} link
 */
export function iconLink(icon, label, { href, target, download }) {
  return html`<a
    class="btn quiet small icon"
    data-icon=${icon}
    aria-label=${label}
    title=${label}
    href=${href}
    target=${ifDefined(target)}
    ?download=${download}
  ></a>`;
}
