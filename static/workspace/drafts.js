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
    // The text is too long for the browser's storage, but it is still in its box on the page.
  }
}

/**
 * Forgets all that was typed for conversations or generations that have been deleted.
 * @param {string[]} ids The name of such a draft ends with the id.
 */
export function forgetDrafts(ids) {
  for (const key of ids.length ? Object.keys(localStorage) : []) {
    if (key.startsWith(keyOf("")) && ids.some((id) => key.endsWith(id))) localStorage.removeItem(key);
  }
}
