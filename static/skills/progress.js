/** Follows an eval run until it ends. */

import { apiText } from "../common/api.js";

const INTERVAL_MS = 1500;

const run = /** @type {HTMLElement} */ (document.getElementById("run"));

async function follow() {
  // A failed request is ignored and made again, since the server may be restarting.
  const html = await apiText("GET", location.href).catch(() => "");
  if (html) {
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("run");
    if (fresh?.dataset.status !== "running") return location.reload();
    if (fresh.innerHTML !== run.innerHTML) run.replaceChildren(...fresh.childNodes);
  }
  setTimeout(follow, INTERVAL_MS);
}

if (run.dataset.status === "running") setTimeout(follow, INTERVAL_MS);
