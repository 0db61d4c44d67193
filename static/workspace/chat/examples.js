// With no model, the user's words find the closest examples in the skills.
import { api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { html, nothing, render } from "../../vendor/lit-html.js";
import { apiUrl } from "../boot.js";
import { targetOfText } from "../targets.js";
import { kindBadge, noModelBadge } from "../widgets/badges.js";
import { iconButton, pressListener } from "../widgets/buttons.js";

/** @import { Example, Workspace } from "../types.js" */

// A longer query could make an address that proxies refuse.
const MAX_QUERY_LENGTH = 600;

/**
 * @param {Workspace} workspace
 * @param {string} words
 * @param {() => void} [used] Called once the words have led to a layer and are on the record.
 */
export async function showExamples({ conversation, source }, words, used) {
  if (targetOfText(words)) return source.paste({ text: words }).then(used);
  const section = byId("section", "examples");
  /** @type {Example[]} */
  const examples = await api("GET", apiUrl("examples", { q: words.slice(0, MAX_QUERY_LENGTH) }));

  function close() {
    render(nothing, section);
    byId("textarea", "message").focus();
  }

  /** @param {Example} example */
  function choice({ kind, source, title }) {
    async function run() {
      await conversation.request("POST", "sources", { kind, source, words, name: title, origin: "example" });
      used?.();
      close();
    }
    return html`<button type="button" class="choice" data-icon="play" @click=${pressListener(run)}>
      <span class="grow">${title}</span>${kindBadge(kind)}
    </button>`;
  }

  const advice = examples.length
    ? "These come with the skills and run as they are. Pick one, then edit its source to make it yours."
    : "Try other words, such as “orbit”, “polygon” or “route”, or paste source of your own.";
  render(
    html`<header class="row">
        <h3 class="grow">${examples.length ? "Closest examples" : "No example matches"}</h3>
        ${noModelBadge()}${iconButton("x", "Close examples", close)}
      </header>
      <p class="small muted">${advice}</p>
      ${examples.map(choice)}`,
    section,
  );
  section.scrollIntoView({ block: "nearest" });
  /** @type {HTMLElement | null} */ (section.querySelector(".choice"))?.focus({ preventScroll: true });
}
