// Adds keyboard shortcuts to the review pages, keeps empty filters out of their addresses, and scrolls each
// source to its first violation. The pages also work without this script.

const comment = document.querySelector("textarea[name=comment]");
const filters = document.querySelector("form[role=search]");

/** @param {number} step */
function moveThroughRows(step) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a[data-row]")]);
  const current = rows.findIndex((row) => row === document.activeElement);
  rows[current < 0 ? 0 : current + step]?.focus();
}

/**
 * Does what a key is the shortcut for, and returns whether it is one on this page.
 * @param {string} key
 */
function act(key) {
  if (key === "J" || key === "K") {
    moveThroughRows(key === "J" ? 1 : -1);
    return true;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement)) return false;
  control.focus();
  control.click();
  return true;
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (target === comment && target instanceof HTMLTextAreaElement) {
    if (event.key === "Escape") target.blur();
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      if (!event.repeat) target.form?.requestSubmit();
    }
    return;
  }
  const typing = target instanceof Element && target.matches("input:not([type=radio]), select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  // Once a verdict is chosen, the keys 1 to 3 change it, and any other character begins the comment.
  const isComment = event.key.length === 1 && !/[1-3 ]/.test(event.key);
  if (isComment && target instanceof Element && target.matches("[name=verdict]")) {
    if (comment instanceof HTMLElement) comment.focus();
  } else if (act(event.key.toUpperCase())) event.preventDefault();
});

if (filters instanceof HTMLFormElement) {
  filters.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}

for (const source of document.querySelectorAll("pre")) {
  const marked = source.querySelector(".marked");
  if (marked instanceof HTMLElement) source.scrollTop = marked.offsetTop - source.clientHeight / 2;
}
