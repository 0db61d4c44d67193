// The team's policy, which an admin may change while this page is open.
import { api } from "../common/api.js";
import { boot } from "./boot.js";
import { Emitter } from "./emitter.js";
import { targetOf } from "./targets.js";
import { serial } from "./timing.js";

/** The "change" event carries the previous policy. @extends {Emitter<{ change: import("./types.js").Policy }>} */
class LivePolicy extends Emitter {
  now = boot.policy;

  refresh = serial(async () => {
    // A lost connection or login has its own banner.
    const latest = await api("GET", "/api/policy/").catch(() => this.now);
    const before = this.now;
    if (JSON.stringify(latest) === JSON.stringify(before)) return;
    this.now = latest;
    // An element with `data-needs` is shown only while the team has a model, no model, or the tool that it names.
    const offered = [latest.model ? "model" : "no-model", ...latest.tools];
    for (const element of document.querySelectorAll("[data-needs]"))
      element.toggleAttribute("hidden", !offered.includes(element.getAttribute("data-needs")));
    this.emit("change", before);
  });
}

export const policy = new LivePolicy();

addEventListener("focus", policy.refresh);

/** Whether the page can ask a model for this kind of layer. @param {string} kind */
export function canGenerate(kind) {
  return policy.now.tools.includes(targetOf(kind).tool);
}
