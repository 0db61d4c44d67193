// Runs a recorded generation on a sandboxed globe, with no model call and no new computation.
import { api } from "../common/api.js";
import { Globe } from "../globe/globe.js";

/** @typedef {{ function: string, args: unknown[], answer: unknown }} Computed */

const button = /** @type {HTMLButtonElement} */ (document.querySelector("#replay"));
const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog.replay"));
const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
const container = /** @type {HTMLElement} */ (dialog.querySelector(".replay-globe"));

/** @param {unknown[]} args */
const withoutTimes = (args) => JSON.stringify(args).replace(/"\d{4}-\d\d-\d\d[^"]*"/g, "TIME");

/**
 * Answers a script's `geo` calls as they were answered when it first ran.
 * @param {Computed[]} computed
 */
function recordedAnswers(computed) {
  const calls = [...computed];
  /** @type {(layerId: string, name: string, args: unknown[]) => Promise<unknown>} */
  return async (_layerId, name, args) => {
    const wanted = withoutTimes(args);
    const alike = calls.filter((call) => call.function === name && withoutTimes(call.args) === wanted);
    // A script that starts from the present gives other times on each run, so such calls are answered in order.
    const call = alike.find((each) => JSON.stringify(each.args) === JSON.stringify(args)) ?? alike[0];
    if (!call) throw new Error(`The record has no answer to this call of geo.${name}.`);
    calls.push(...calls.splice(calls.indexOf(call), 1));
    return call.answer;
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
