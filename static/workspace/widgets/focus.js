import { render } from "../../vendor/lit-html.js";

/**
 * Renders a list without losing the keyboard's place. A browser drops the focus when its element is moved
 * or removed, so the focus goes back to that element, or else to its row, or else to the list.
 * @param {unknown} rows
 * @param {HTMLElement} list
 */
export function renderKeepingFocus(rows, list) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const row = focused && [...list.children].find((child) => child.contains(focused));
  render(rows, list);
  if (!focused || list.contains(document.activeElement)) return;
  const next = /** @type {HTMLElement} */ ([focused, row, list].find((element) => element?.isConnected));
  if (next.tabIndex < 0) next.tabIndex = -1;
  next.focus({ preventScroll: true });
}
