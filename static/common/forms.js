// Gives every form that is sent to the server a current CSRF token, and ignores a double click on its button.
import { csrfToken } from "./api.js";

const DOUBLE_CLICK_MS = 1000;

const openedWith = csrfToken();
/** @type {{ by: unknown, at: number }} */
let last = { by: null, at: 0 };

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const token = form.querySelector("input[name=csrfmiddlewaretoken]");
  if (!(token instanceof HTMLInputElement) || event.defaultPrevented) return;
  // Logging in again in another tab has replaced the token that this page came with.
  if (csrfToken() && csrfToken() !== openedWith) token.value = csrfToken();
  // A second request would drop the first one's response, and with it any new cookie.
  const by = event.submitter ?? form;
  if (by === last.by && event.timeStamp - last.at < DOUBLE_CLICK_MS) event.preventDefault();
  else last = { by, at: event.timeStamp };
});
