// Runs a recorded generation on a sandboxed globe, with no model call.
import { api } from "../common/api.js";
import { Globe } from "../globe/globe.js";
import { recordedAnswers } from "../globe/recorded-answers.js";

const button = /** @type {HTMLButtonElement} */ (document.querySelector("#replay"));
const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog.replay"));
const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
const fresh = /** @type {HTMLElement} */ (dialog.querySelector(".badge"));
const container = /** @type {HTMLElement} */ (dialog.querySelector(".replay-globe"));

/** @param {{ message: string, line?: number | null }} error */
function describe({ message, line }) {
  return `Failed${line ? ` at line ${line}` : ""}: ${message}`;
}

/** @param {AbortSignal} closed */
async function replay(closed) {
  const record = await api("GET", String(button.dataset.record));
  closed.throwIfAborted();
  const frameUrl = String(button.dataset.frame);
  let computedNow = 0;
  const answer = recordedAnswers(record.computed, async (name, args) => {
    const computed = await api("POST", `${button.dataset.record}geo/`, { function: name, args });
    computedNow += 1;
    fresh.textContent = `${computedNow} ${computedNow === 1 ? "answer" : "answers"} computed now, not from the record`;
    fresh.hidden = false;
    return computed.answer;
  });
  const globe = new Globe(container, { frameUrl, geo: (_layerId, name, args) => answer(name, args) });
  closed.addEventListener("abort", () => globe.destroy());
  globe.addEventListener("layer-error", (event) => {
    status.textContent = describe(/** @type {CustomEvent} */ (event).detail.error);
  });
  await globe.ready;
  const { id, kind, artifact: source, scenario_time: now } = record;
  await globe.setScenarioTime(now);
  const { error, entityCount } = await globe.addLayer({ id, kind, source, now });
  return error ? describe(error) : `Ran with ${entityCount} ${entityCount === 1 ? "entity" : "entities"}.`;
}

button.addEventListener("click", async () => {
  const session = new AbortController();
  dialog.addEventListener("close", () => session.abort(), { once: true });
  status.textContent = "Loading the globe…";
  fresh.hidden = true;
  dialog.showModal();
  const result = await replay(session.signal).catch(describe);
  if (!session.signal.aborted) status.textContent = result;
});
