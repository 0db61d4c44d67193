// The list of the conversation's files.
import { byId } from "../../common/dom.js";
import { html, repeat, when } from "../../vendor/lit-html.js";
import { readOnly } from "../boot.js";
import { iconButton, iconLink } from "../widgets/buttons.js";
import { confirmDeletion } from "../widgets/dialogs.js";
import { disclosure, findingList } from "../widgets/findings.js";
import { renderKeepingFocus } from "../widgets/focus.js";
import { toast } from "../widgets/toast.js";
import { byteSize, count, facts } from "../wording.js";
import { showStorage } from "./storage.js";

/** @import { Conversation } from "../conversation.js" */
/** @import { Upload } from "../types.js" */

/** @param {Conversation} conversation */
export function setUpFileList(conversation) {
  let measured = "";
  conversation.on("change", () => {
    const { uploads, layers } = conversation.state;
    const rows = repeat(
      uploads,
      ({ id }) => id,
      (upload) => row(conversation, upload),
    );
    renderKeepingFocus(rows, byId("ul", "file-list"));
    byId("div", "files").hidden = !uploads.length;

    const stored = [...uploads, ...layers].map(({ id, version }) => `${id}/${version}`);
    const previous = measured;
    measured = stored.sort().join();
    if (!readOnly && uploads.length && measured !== previous) showStorage();
  });
}

/**
 * @param {Conversation} conversation
 * @param {Upload} upload
 */
function row(conversation, upload) {
  const { id, name, format, rows, size, version, error, skipped_count } = upload;
  const summary = facts(
    format.toUpperCase(),
    count(rows, "row"),
    byteSize(size),
    version > 1 && `version ${version}`,
  );
  return html`<li class="file" data-icon="table" aria-label=${name}>
    <div class="grow">
      <div class="actions">
        <p class="grow truncate" title=${name}>${name}</p>
        ${iconLink("download", "Download the file", { href: conversation.url(`uploads/${id}`), download: true })}
        ${when(!readOnly, () => iconButton("trash-2", "Delete the file", () => remove(conversation, upload)))}
      </div>
      <p class="small muted">${summary}</p>
      ${when(error, () => html`<p class="notice warning small">${error}</p>`)}
      ${when(skipped_count, () => skippedRows(upload))}
    </div>
  </li>`;
}

/** @param {Upload} upload */
function skippedRows({ skipped, skipped_count }) {
  const unlisted = skipped_count - skipped.length;
  const reasons = [...skipped, ...(unlisted ? [`And ${unlisted.toLocaleString("en")} more.`] : [])];
  return disclosure(`${count(skipped_count, "row")} skipped`, findingList(reasons, "warning"));
}

/**
 * @param {Conversation} conversation
 * @param {Upload} upload
 */
async function remove(conversation, { id, name, layers }) {
  const going = count(layers.length, "layer goes", "layers go");
  const consequences = html`<p>
      The file will be deleted, with every layer version that was made from it. This cannot be undone.
    </p>
    <p>${layers.length ? `${going} with it:` : "No layer uses it now."}</p>
    ${findingList(layers, "danger")}
    <p class="small muted">The audit record keeps what it has, and forks keep their copies.</p>`;
  if (!(await confirmDeletion(`the file ${name}`, consequences))) return;
  await conversation.request("DELETE", `uploads/${id}`);
  toast(`${name} has been deleted.`);
  // The last file takes the list with it, so the keyboard needs another place.
  if (!conversation.state.uploads.length) byId("div", "layers-scroll").focus();
}
