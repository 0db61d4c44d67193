import { el } from "../../common/dom.js";
import { disclosure } from "../widgets/findings.js";

const MAX_LINES = 200;

/** A layer's console output. It is filled in place, so that a chatty script does not redraw its card. */
export class LayerConsole {
  #lines = el("pre", { class: "code console", tabindex: 0, role: "group", "aria-label": "Console output" });
  node = Object.assign(disclosure("console", "Console", this.#lines), { hidden: true });

  /**
   * @param {string} level
   * @param {string} text
   */
  add(level, text) {
    this.node.hidden = false;
    this.#lines.append(el("div", { "data-level": level }, text));
    if (this.#lines.childElementCount > MAX_LINES) this.#lines.firstElementChild?.remove();
  }
}
