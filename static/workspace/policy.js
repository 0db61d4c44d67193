// The team's policy, which an admin may change while this page is open.
import { api } from "../common/api.js";
import { byId } from "../common/dom.js";
import { boot } from "./boot.js";
import { Emitter } from "./emitter.js";
import { serial } from "./timing.js";

/** "change" carries the policy as it was. @extends {Emitter<{ change: import("./types.js").Policy }>} */
class LivePolicy extends Emitter {
  now = boot.policy;

  refresh = serial(async () => {
    // A lost connection or login has its own banner.
    const latest = await api("GET", "/api/policy/").catch(() => this.now);
    const before = this.now;
    if (JSON.stringify(latest) === JSON.stringify(before)) return;
    this.now = latest;
    // The stylesheet shows each element that has `data-needs` by this.
    byId("div", "workspace").dataset.has = [latest.model ? "model" : "no-model", ...latest.tools].join(" ");
    this.emit("change", before);
  });
}

export const policy = new LivePolicy();

addEventListener("focus", policy.refresh);

/** Whether the page can ask a model for this kind of layer. @param {string} kind */
export function canGenerate(kind) {
  return policy.now.tools.includes(kind === "script" ? "executeCesiumCode" : "generateCzml");
}
