// With no model, the user's words find the closest examples in the skills.
import { api } from "../../common/api.js";
import { byId, el, fill } from "../../common/dom.js";
import { apiUrl } from "../boot.js";
import { kindOf } from "../source/kind.js";
import { kindBadge, noModelBadge } from "../widgets/badges.js";
import { iconButton, onPress } from "../widgets/buttons.js";

/** @import { Example, Workspace } from "../types.js" */

// Keeps the address within what proxies accept.
const MAX_QUERY_LENGTH = 600;

/**
 * @param {Workspace} workspace
 * @param {string} words
 * @param {() => void} [used] Called once the words have led to a layer and are on the record.
 */
export async function showExamples({ conversation, source }, words, used) {
  if (kindOf(words)) return source.paste(words).then(used);
  const section = byId("section", "examples");
  /** @type {Example[]} */
  const examples = await api("GET", apiUrl("examples", { q: words.slice(0, MAX_QUERY_LENGTH) }));

  function close() {
    fill(section);
    byId("textarea", "message").focus();
  }

  /** @param {Example} example */
  async function run({ kind, source, title }) {
    await conversation.request("POST", "sources", { kind, source, words, name: title, origin: "example" });
    used?.();
    close();
  }

  const heading = el("h3", { class: "grow" }, examples.length ? "Closest examples" : "No example matches");
  const advice = examples.length
    ? "These come with the skills and run as they are. Pick one, then edit its source to make it yours."
    : "Try other words, such as “orbit”, “polygon” or “route”, or paste your own script or CZML.";
  fill(
    section,
    el("header", { class: "row" }, heading, noModelBadge(), iconButton("x", "Close examples", close)),
    el("p", { class: "small muted" }, advice),
    ...examples.map((example) => onPress(choice(example), () => run(example))),
  );
  section.scrollIntoView({ block: "nearest" });
  /** @type {HTMLElement | null} */ (section.querySelector(".choice"))?.focus({ preventScroll: true });
}

/** @param {Example} example */
function choice({ title, kind }) {
  const attributes = { type: "button", class: "choice", "data-icon": "play" };
  return el("button", attributes, el("span", { class: "grow" }, title), kindBadge(kind));
}
