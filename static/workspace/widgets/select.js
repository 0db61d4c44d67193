import { html, render } from "../../vendor/lit-html.js";

/**
 * Gives a select box these options. If none has the value `chosen`, the first is chosen.
 * @param {HTMLSelectElement} select
 * @param {{ value: string, label: string }[]} options
 * @param {string} [chosen]
 */
export function showOptions(select, options, chosen) {
  render(
    options.map(({ value, label }) => html`<option value=${value}>${label}</option>`),
    select,
  );
  const index = options.findIndex(({ value }) => value === chosen);
  select.selectedIndex = Math.max(index, 0);
}
