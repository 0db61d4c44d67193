import { html } from "../../vendor/lit-html.js";
import { button } from "./buttons.js";

/**
 * The raw intent, which the approver may edit, with Approve and Reject.
 * @param {string} intent
 * @param {{
 *   approve(intent: string): Promise<unknown>,
 *   reject(): Promise<unknown>,
 *   edited?(intent: string): void,
 * }} actions
 */
export function approvalForm(intent, actions) {
  /** @param {HTMLButtonElement} pressed */
  function approve(pressed) {
    const box = /** @type {HTMLTextAreaElement} */ (pressed.form?.querySelector("textarea"));
    box.value = box.value.trim();
    return box.reportValidity() && actions.approve(box.value);
  }

  /** @param {{ target: HTMLTextAreaElement }} event */
  const edited = ({ target }) => actions.edited?.(target.value);

  // The intent is only the box's default value, so that rendering again leaves what has been typed.
  return html`<form class="approval stack tight">
    <label class="field">
      <span class="small muted">Request, which you can edit</span>
      <textarea required rows="3" .defaultValue=${intent} @input=${edited} @keydown=${approveByKey}></textarea>
    </label>
    <div class="row">
      ${button("Approve", approve, { icon: "check", look: "primary" })}
      ${button("Reject", actions.reject, { icon: "x" })}
    </div>
  </form>`;
}

/** @param {KeyboardEvent & { target: HTMLTextAreaElement }} event */
function approveByKey({ key, ctrlKey, metaKey, target }) {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.querySelector("button")?.click();
}
