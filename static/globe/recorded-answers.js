// Matches a script's `geo` calls to their recorded answers, for a reviewer's replay and for exported pages.

/** @typedef {{ function: string, args: unknown[], answer: unknown }} RecordedCall */

/**
 * JSON with sorted keys, since a database may not keep their order.
 * @param {unknown[]} args
 */
function canonical(args) {
  const sort = (/** @type {string} */ _, /** @type {any} */ each) =>
    each && typeof each === "object" && !Array.isArray(each)
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)))
      : each;
  return JSON.stringify(args, sort);
}

/** @param {unknown[]} args */
const withoutTimes = (args) =>
  canonical(args).replace(/"\d{4}-\d\d-\d\dT[^"]*"|"\d{4}-\d\d-\d\d"/g, "TIME");

/**
 * Answers a script's `geo` calls as they were answered when it first ran.
 * @param {RecordedCall[]} recorded
 * @param {(name: string, args: unknown[]) => Promise<unknown>} [compute] answers a call that was not recorded.
 *   Without it, such a call is refused.
 * @returns {(name: string, args: unknown[]) => Promise<unknown>}
 */
export function recordedAnswers(recorded, compute) {
  const calls = [...recorded];
  return async (name, args) => {
    const wanted = withoutTimes(args);
    const alike = calls.filter((call) => call.function === name && withoutTimes(call.args) === wanted);
    // A call's times may differ from the record's if it comes from a callback, or was recorded before scenario times
    // were pinned. Calls that differ only in their times are answered in the recorded order.
    const call = alike.find((each) => canonical(each.args) === canonical(args)) ?? alike[0];
    if (!call && compute) return compute(name, args);
    if (!call) throw new Error(`No answer was recorded for geo.${name}(${canonical(args).slice(1, -1).slice(0, 80)}).`);
    calls.push(...calls.splice(calls.indexOf(call), 1));
    return structuredClone(call.answer);
  };
}
