/** Updates the skill editor's preview, and the problems in its examples, as the user types. */

import { apiText } from "../common/api.js";

const PAUSE_MS = 500;

const form = /** @type {HTMLFormElement} */ (document.getElementById("editor"));
const body = /** @type {HTMLTextAreaElement} */ (form.elements.namedItem("body"));
const preview = /** @type {HTMLElement} */ (document.getElementById("preview"));

let timer = 0;

async function refresh() {
  const asked = timer;
  try {
    const html = await apiText("POST", preview.dataset.url ?? "", new FormData(form));
    // The server has escaped the skill's text. An answer for older text is dropped.
    if (asked === timer) preview.innerHTML = html;
  } catch (error) {
    preview.textContent = /** @type {Error} */ (error).message;
  }
}

/** @param {number} line The first line is 1. */
function select(line) {
  const lines = body.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  // Browsers scroll to the caret on focus, but not to a selection.
  body.setSelectionRange(start, start);
  body.focus();
  body.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = window.setTimeout(refresh, PAUSE_MS);
});

preview.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.goto) select(Number(target.dataset.goto));
});
