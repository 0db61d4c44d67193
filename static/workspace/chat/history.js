// The drawer that lists, searches, renames, archives and deletes conversations.
import { api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { html, nothing, repeat } from "../../vendor/lit-html.js";
import { showStorage } from "../files/storage.js";
import { serial } from "../timing.js";
import { iconButton, onPress } from "../widgets/buttons.js";
import { ask } from "../widgets/dialogs.js";
import { renderKeepingFocus } from "../widgets/focus.js";
import { toastError } from "../widgets/toast.js";
import { fromNow, UNTITLED } from "../wording.js";
import { deleteConversation } from "./deletion.js";

/** @import { Conversation } from "../conversation.js" */
/** @import { Summary } from "../types.js" */

const PAGE_SIZE = 50;

/** @param {Conversation} conversation */
export function setUpHistory(conversation) {
  const filters = byId("form", "history-filters");
  const more = byId("button", "history-more");
  let limit = PAGE_SIZE;

  const load = serial(async () => {
    const query = new URLSearchParams(/** @type {any} */ (new FormData(filters)));
    /** @type {{ results: Summary[], next: string | null }} */
    const { results, next } = await api("GET", `/api/conversations/?${query}&limit=${limit}`);
    const rows = repeat(
      results,
      ({ id }) => id,
      (summary) => row(conversation, summary, load),
    );
    renderKeepingFocus(rows, byId("ul", "history-list"));
    byId("div", "history-empty").hidden = results.length > 0;
    more.hidden = !next;
  });

  filters.onsubmit = (event) => event.preventDefault();
  filters.oninput = () => load().catch(toastError);
  onPress(more, () => {
    limit += PAGE_SIZE;
    return load();
  });
  onPress(byId("button", "open-history"), () => {
    byId("dialog", "history").showModal();
    showStorage();
    return load();
  });
}

/**
 * @param {Conversation} open The conversation that this page shows.
 * @param {Summary} summary
 * @param {() => Promise<void>} reload
 */
function row(open, { id, title, archived, updated }, reload) {
  /** @param {object} change */
  const edit = (change) => api("PATCH", `/api/conversations/${id}/`, change).then(reload);

  async function rename() {
    const box = html`<label class="field">
      Title <input name="answer" value=${title} required maxlength="200" />
    </label>`;
    const answer = await ask("Rename conversation", box, "Rename");
    if (answer !== null) await edit({ title: answer });
  }

  async function remove() {
    if (!(await deleteConversation(id))) return;
    if (id === open.id) open.emit("deleted");
    else await Promise.all([reload(), showStorage()]);
  }

  const [icon, label] = archived ? ["archive-restore", "Unarchive"] : ["archive", "Archive"];
  return html`<li class="actions">
    <a class="grow" href="/c/${id}/" aria-current=${id === open.id ? "page" : nothing}>
      <span class="truncate">${title || UNTITLED}</span>
      <time class="small muted" datetime=${updated}>${fromNow(updated)}</time>
    </a>
    ${iconButton("pencil", "Rename", rename)} ${iconButton(icon, label, () => edit({ archived: !archived }))}
    ${iconButton("trash-2", "Delete", remove)}
  </li>`;
}
