// Shows the conversation's scenario time, and lets its owner change it.
import { byId } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { onPress } from "../widgets/buttons.js";
import { messageOf, toast } from "../widgets/toast.js";
import { rebuildReport, utcTime } from "../wording.js";

/** @import { Conversation } from "../conversation.js" */

/** @param {Conversation} conversation */
export function setUpScenarioTime(conversation) {
  conversation.on("change", () => {
    const time = conversation.state.scenario_time;
    byId("span", "scenario-time").textContent = time ? utcTime(time) : "Set by the first request";
  });
  if (readOnly) return;

  const dialog = byId("dialog", "scenario");
  const box = byId("input", "scenario-box");
  const problem = byId("p", "scenario-problem");
  const busy = byId("p", "scenario-busy");

  onPress(byId("button", "scenario-open"), () => {
    box.value = boxValue(conversation.state.scenario_time ?? Date.now());
    problem.textContent = "";
    dialog.showModal();
  });
  onPress(byId("button", "scenario-now"), () => (box.value = boxValue(Date.now())));
  onPress(byId("button", "scenario-cancel"), () => dialog.close());
  // Enter in the box clicks the submit button, which does the work.
  byId("form", "scenario-form").onsubmit = (event) => event.preventDefault();
  onPress(byId("button", "scenario-set"), async () => {
    if (!box.validity.valid) return;
    problem.textContent = "";
    busy.hidden = false;
    try {
      await change(conversation, new Date(box.valueAsNumber).toISOString());
      dialog.close();
    } catch (error) {
      if (!dialog.open) throw error;
      problem.textContent = messageOf(error);
    } finally {
      busy.hidden = true;
    }
  });
}

/** A time as a `datetime-local` box takes it, in UTC. @param {string | number} time */
function boxValue(time) {
  return new Date(time).toISOString().slice(0, "YYYY-MM-DDThh:mm:ss".length);
}

/**
 * @param {Conversation} conversation
 * @param {string} time
 */
async function change(conversation, time) {
  const { scenario_time: before } = conversation.state;
  if (before && boxValue(before) === boxValue(time)) return;
  const known = new Set(conversation.generations.keys());
  await conversation.request("PATCH", "", { scenario_time: time });
  const { text, tone } = rebuildReport(
    [...conversation.generations.values()].filter(({ id, origin }) => origin === "rebuild" && !known.has(id)),
  );
  toast(`The scenario time is now ${utcTime(time)}. ${text}`, tone);
}
