// Shows how much of their storage quota the user has used.
import { api } from "../../common/api.js";
import { html, render, when } from "../../vendor/lit-html.js";
import { serial } from "../timing.js";
import { byteSize } from "../wording.js";

const NEARLY_FULL = 0.9;

/** Reads the figures again, and shows them in every element of the class "storage". */
export const showStorage = serial(async () => {
  // If the request fails the old figures stay, and a lost connection has its own banner.
  /** @type {import("../types.js").StorageUse | null} */
  const use = await api("GET", "/api/storage/").catch(() => null);
  if (!use) return;
  for (const place of document.querySelectorAll("div.storage"))
    render(gauge(use), /** @type {HTMLElement} */ (place));
});

/** @param {import("../types.js").StorageUse} use */
function gauge({ used, quota }) {
  if (quota === null) return html`<p>Your conversations use ${byteSize(used)}.</p>`;
  const high = quota * NEARLY_FULL;
  return html`<meter aria-label="Storage used" max=${quota} high=${high} optimum="0" value=${used}></meter>
    <p>
      Your conversations use ${byteSize(used)} of ${byteSize(quota)}.
      ${when(used >= high, () => "Delete files or conversations to make room.")}
    </p>`;
}
