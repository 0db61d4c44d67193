import { el } from "../../common/dom.js";
import { button } from "./buttons.js";

/**
 * Asks in a dialog, and gives the value of the control named "answer", or null if the user cancels.
 * @param {string} title
 * @param {HTMLElement} controls
 * @param {string} confirm The button's label.
 * @returns {Promise<string | null>}
 */
export function ask(title, controls, confirm) {
  const dialog = el("dialog", { "aria-label": title });
  const buttons = el(
    "div",
    { class: "row" },
    el("button", { class: "btn small primary", value: "answered" }, confirm),
    button("Cancel", () => dialog.close()),
  );
  const form = el("form", { method: "dialog", class: "stack" }, el("h2", {}, title), controls, buttons);
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? String(new FormData(form).get("answer")) : null);
      dialog.remove();
    };
  });
}
