import { html } from "../vendor/lit-html.js";

/** Shows the parts of a text that are in `backticks` as code. @param {string} text */
export function withCodeSpans(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}
