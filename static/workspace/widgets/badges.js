import { el } from "../../common/dom.js";
import { KIND_NAMES } from "../wording.js";

/** @param {import("../types.js").Kind} kind */
export function kindBadge(kind) {
  return el("span", { class: "badge" }, KIND_NAMES[kind]);
}

export function noModelBadge() {
  return el("span", { class: "badge", title: "No model wrote this" }, "No model");
}
