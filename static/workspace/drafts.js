// Typed text is kept in the browser until the server has it, so that a reload or a logout loses none.
import { boot } from "./boot.js";

/** @param {string} name */
const keyOf = (name) => `draft:${boot.user.name}:${name}`;

/** @param {string} name */
export function loadDraft(name) {
  return localStorage.getItem(keyOf(name));
}

/**
 * @param {string} name
 * @param {string | null} text Empty to forget the draft.
 */
export function saveDraft(name, text) {
  localStorage.removeItem(keyOf(name));
  try {
    if (text) localStorage.setItem(keyOf(name), text);
  } catch {
    // Too long for the browser's storage. It is still in its box on the page.
  }
}
