import { el } from "../../common/dom.js";
import { button } from "./buttons.js";

/**
 * The raw intent, which the approver may edit, with Approve and Reject.
 * @param {string} intent
 * @param {{ approve(intent: string): Promise<unknown>, reject(): Promise<unknown>, edited?(intent: string): void }} actions
 */
export function approvalForm(intent, actions) {
  const box = el("textarea", { required: true, rows: 3, "data-part": "intent" }, intent);
  const approve = button(
    "Approve",
    () => {
      box.value = box.value.trim();
      return box.reportValidity() && actions.approve(box.value);
    },
    { icon: "check", look: "primary" },
  );
  box.oninput = () => actions.edited?.(box.value);
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) approve.click();
  };
  return el(
    "div",
    { class: "approval stack tight" },
    el("label", { class: "field" }, el("span", { class: "small muted" }, "Request, which you can edit"), box),
    el("div", { class: "row" }, approve, button("Reject", actions.reject, { icon: "x" })),
  );
}
