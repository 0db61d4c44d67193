/** Asks before leaving an editor whose text is not saved. */

const form = /** @type {HTMLFormElement} */ (document.getElementById("editor"));

let unsaved = "unsaved" in form.dataset;

form.addEventListener("input", () => (unsaved = true));
form.addEventListener("submit", () => (unsaved = false));
window.addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
