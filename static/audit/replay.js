// Runs a recorded generation on a sandboxed globe, with no model call and no new computation.
import { api } from "../common/api.js";
import { Globe } from "../globe/globe.js";

/** @typedef {{ function: string, args: unknown[], answer: unknown }} Computed */

const button = /** @type {HTMLButtonElement} */ (document.querySelector("#replay"));
const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog.replay"));
const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
const container = /** @type {HTMLElement} */ (dialog.querySelector(".replay-globe"));

/**
 * Answers a script's `geo` calls as they were answered when it first ran.
 * @param {Computed[]} computed
 */
function recordedAnswers(computed) {
  const answers = new Map(computed.map((call) => [JSON.stringify([call.function, call.args]), call.answer]));
  /** @type {(layerId: string, name: string, args: unknown[]) => Promise<unknown>} */
  return async (_layerId, name, args) => {
    const key = JSON.stringify([name, args]);
    if (!answers.has(key)) throw new Error(`The record has no answer to this call of geo.${name}.`);
    return answers.get(key);
  };
}

/** @param {{ message: string, line?: number | null }} error */
function describe({ message, line }) {
  return `Failed${line ? ` at line ${line}` : ""}: ${message}`;
}

/** @param {AbortSignal} closed */
async function replay(closed) {
  const record = await api("GET", String(button.dataset.record));
  closed.throwIfAborted();
  const frameUrl = String(button.dataset.frame);
  const globe = new Globe(container, { frameUrl, geo: recordedAnswers(record.computed) });
  closed.addEventListener("abort", () => globe.destroy());
  globe.addEventListener("layer-error", (event) => {
    status.textContent = describe(/** @type {CustomEvent} */ (event).detail.error);
  });
  await globe.ready;
  const { error, entityCount } = await globe.addLayer({ id: record.id, kind: record.kind, source: record.artifact });
  return error ? describe(error) : `Ran with ${entityCount} ${entityCount === 1 ? "entity" : "entities"}.`;
}

button.addEventListener("click", async () => {
  const session = new AbortController();
  dialog.addEventListener("close", () => session.abort(), { once: true });
  status.textContent = "Loading the globe…";
  dialog.showModal();
  const result = await replay(session.signal).catch(describe);
  if (!session.signal.aborted) status.textContent = result;
});
