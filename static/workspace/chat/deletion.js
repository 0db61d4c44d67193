// Deletes a conversation, and leaves one that has been deleted.
import { api } from "../../common/api.js";
import { html, when } from "../../vendor/lit-html.js";
import { forgetDrafts } from "../drafts.js";
import { confirmDeletion } from "../widgets/dialogs.js";
import { toast } from "../widgets/toast.js";
import { count, listed, UNTITLED } from "../wording.js";

/** The key in `sessionStorage` under which the next page in this tab finds the deleted conversation's title. */
const DELETED = "deleted-conversation";

/**
 * Asks the user first, and says whether the conversation was deleted.
 * @param {string} id
 */
export async function deleteConversation(id) {
  const url = `/api/conversations/${id}/`;
  /** @type {import("../types.js").Snapshot} */
  const { title, layers, uploads, generations, share_url } = await api("GET", url);
  const contents = ["Its chat"];
  if (layers.length) contents.push(count(layers.length, "layer"));
  if (uploads.length) contents.push(count(uploads.length, "file"));
  const consequences = html`<p>${listed(contents)} will be deleted. This cannot be undone.</p>
    ${when(share_url, () => html`<p>Its shared link will stop working.</p>`)}
    <p class="small muted">The audit record keeps what it has, and forks keep their copies.</p>`;
  if (!(await confirmDeletion(`the conversation “${title || UNTITLED}”`, consequences))) return false;
  await api("DELETE", url);
  forgetDrafts([id, ...generations.map((generation) => generation.id)]);
  return true;
}

/**
 * Opens a new conversation once this one is deleted, here or elsewhere, and says why.
 * @param {import("../conversation.js").Conversation} conversation
 */
export function leaveWhenDeleted(conversation) {
  const title = sessionStorage.getItem(DELETED);
  sessionStorage.removeItem(DELETED);
  if (title) toast(`“${title}” has been deleted.`);

  let isLeaving = false;
  conversation.on("deleted", () => {
    if (isLeaving) return;
    isLeaving = true;
    forgetDrafts([String(conversation.id), ...conversation.generations.keys()]);
    sessionStorage.setItem(DELETED, conversation.state.title || UNTITLED);
    location.replace("/");
  });
}
