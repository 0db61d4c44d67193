// Questions that the page asks in a modal dialog.
import { html, render } from "../../vendor/lit-html.js";
import { button } from "./buttons.js";

/** @import { TemplateResult } from "../../vendor/lit-html.js" */
/** @typedef {{ label: string, value: string, look?: string, isDefault?: boolean }} Choice */

/** What has been typed in each comment box, so that a cancelled dialog or a failed request loses nothing. */
const comments = new Map();

/**
 * Shows `content` above a button for each choice, and Cancel.
 * @param {string} title
 * @param {TemplateResult} content
 * @param {Choice[]} choices
 * @returns {Promise<{ choice: string, fields: FormData } | null>} Null if the user cancels.
 */
export function choose(title, content, choices) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const buttons = choices.map(
    ({ label, value, look = "", isDefault }) =>
      html`<button class="btn small ${look}" value=${value} ?autofocus=${isDefault}>${label}</button>`,
  );
  render(
    html`<form method="dialog" class="question stack">
      <h2>${title}</h2>
      <div id="question-content" class="stack tight">${content}</div>
      <div class="row">${buttons}${button("Cancel", () => dialog.close(), { look: "cancel" })}</div>
    </form>`,
    dialog,
  );
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  dialog.ariaLabel = title;
  dialog.setAttribute("aria-describedby", "question-content");
  dialog.showModal();
  // A stray Enter must not delete anything.
  if (dialog.querySelector(".danger:focus")) /** @type {HTMLElement} */ (form.querySelector(".cancel")).focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? { choice: dialog.returnValue, fields: new FormData(form) } : null);
      dialog.remove();
    };
  });
}

/**
 * Gives the value of the control named "answer", or null if the user cancels.
 * @param {string} title
 * @param {TemplateResult} controls
 * @param {string} label The label of the button that answers.
 */
export async function ask(title, controls, label) {
  const result = await choose(title, controls, [{ label, value: "answer", look: "primary" }]);
  return result && String(result.fields.get("answer"));
}

/**
 * @param {string} name What would be deleted.
 * @param {TemplateResult} consequences
 */
export async function confirmDeletion(name, consequences) {
  const choices = [{ label: "Delete", value: "delete", look: "danger" }];
  return Boolean(await choose(`Delete ${name}?`, consequences, choices));
}

/**
 * A control for `ask` that remembers its text for as long as the page is open.
 * @param {{ key: string, label: string, maxLength: number }} box
 */
export function commentBox({ key, label, maxLength }) {
  /** @param {{ target: HTMLTextAreaElement }} event */
  const remember = ({ target }) => comments.set(key, target.value);
  const text = comments.get(key) ?? "";
  return html`<label class="field">
    ${label}
    <textarea name="answer" rows="3" maxlength=${maxLength} .value=${text} @input=${remember}></textarea>
  </label>`;
}
