// Adds files that the user picks, drops or pastes.
import { ApiError } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { html, render } from "../../vendor/lit-html.js";
import { boot } from "../boot.js";
import { targetOfCodeFile } from "../targets.js";
import { busyLine } from "../widgets/badges.js";
import { ask, choose } from "../widgets/dialogs.js";
import { findingList } from "../widgets/findings.js";
import { messageOf, toast } from "../widgets/toast.js";
import { byteSize, count, rebuildReport } from "../wording.js";

/** @import { Conversation } from "../conversation.js" */
/** @import { Question, Upload, Uploaded, Workspace } from "../types.js" */

/** The files that wait or are being read. @type {File[]} */
const queue = [];

/** @param {Workspace} workspace */
export function setUpUploads(workspace) {
  const picker = byId("input", "file-picker");
  picker.onchange = () => {
    addAll(workspace, picker.files);
    picker.value = "";
  };
  for (const button of document.querySelectorAll(".pick-file"))
    button.addEventListener("click", () => picker.click());

  addEventListener("paste", (event) => {
    const { clipboardData } = /** @type {ClipboardEvent} */ (event);
    // Cells copied from a spreadsheet come with a picture of themselves, and are meant as text.
    if (!clipboardData?.files.length || clipboardData.types.includes("text/plain")) return;
    event.preventDefault();
    addAll(workspace, clipboardData.files);
  });

  const overlay = byId("div", "drop-zone");
  // A drag over the globe's frame reaches this page only as the globe's own event.
  workspace.scene.globe.then(
    (globe) => globe.addEventListener("file-drag", () => (overlay.hidden = false)),
    () => {},
  );
  addEventListener("dragenter", (event) => (overlay.hidden = !event.dataTransfer?.types.includes("Files")));
  overlay.ondragover = (event) => event.preventDefault();
  overlay.ondragleave = overlay.onpointermove = () => (overlay.hidden = true);
  overlay.ondrop = (event) => {
    event.preventDefault();
    overlay.hidden = true;
    addAll(workspace, event.dataTransfer?.files);
  };
}

/**
 * Files are added one at a time, so that each is compared by name with those before it.
 * @param {Workspace} workspace
 * @param {FileList | null | undefined} files
 */
async function addAll(workspace, files) {
  const isBusy = queue.length > 0;
  queue.push(...(files ?? []));
  showQueue();
  while (!isBusy && queue.length) {
    const [file] = queue;
    await add(workspace, file).catch((error) =>
      toast(`${file.name} was not added. ${messageOf(error)}`, "danger"),
    );
    queue.shift();
    showQueue();
  }
}

function showQueue() {
  const lines = queue.map(({ name }, index) => busyLine(index ? `Waiting to read ${name}` : `Reading ${name}`));
  render(lines, byId("div", "uploading"));
}

/**
 * @param {Workspace} workspace
 * @param {File} file
 */
async function add({ conversation, source }, file) {
  const { name, size } = file;
  if (size > boot.max_upload_bytes)
    throw new Error(`It is larger than the limit of ${byteSize(boot.max_upload_bytes)}.`);
  const target = targetOfCodeFile(name);
  if (target) return source.paste({ text: await file.text(), name, kind: target.kind });

  const namesake = conversation.state.uploads.find((upload) => upload.name.toLowerCase() === name.toLowerCase());
  const sameName = namesake ? await askAboutNamesake(namesake) : "keep";
  const result = sameName && (await send(conversation, file, sameName, {}));
  if (result) announce(result, name, sameName === "replace");
}

/**
 * Gives "replace" or "keep", or nothing if the user cancels.
 * @param {Upload} existing
 */
async function askAboutNamesake({ name, layers }) {
  const effect = layers.length
    ? `It rebuilds ${count(layers.length, "layer")}, with no model call:`
    : "No layer uses the file yet.";
  const explanation = html`<p>
      <strong>Replace</strong> makes the new file its next version, and can be undone. ${effect}
    </p>
    ${findingList(layers, "info")}
    <p><strong>Keep both</strong> adds the new file under a numbered name, and changes nothing else.</p>`;
  const answer = await choose(`${name} is already here`, explanation, [
    { label: "Replace", value: "replace" },
    { label: "Keep both", value: "keep", isDefault: true },
  ]);
  return answer?.choice;
}

/**
 * @param {Conversation} conversation
 * @param {File} file
 * @param {string} sameName
 * @param {Record<string, string>} choices The user's answers so far to the reader's questions.
 * @returns {Promise<Uploaded | null>} Null if the user cancels a question.
 */
async function send(conversation, file, sameName, choices) {
  const form = new FormData();
  form.set("file", file);
  form.set("same_name", sameName);
  form.set("choices", JSON.stringify(choices));
  try {
    return await conversation.request("POST", "uploads", form);
  } catch (error) {
    /** @type {Question | undefined} */
    const question = error instanceof ApiError ? error.body.question : undefined;
    if (!question) throw error;
    const answer = await ask(file.name, questionControls(question), "Continue");
    return answer === null ? null : send(conversation, file, sameName, { ...choices, [question.key]: answer });
  }
}

/**
 * @param {Uploaded} result
 * @param {string} sentAs The file's name on the user's computer.
 * @param {boolean} isReplacement
 */
function announce({ upload: { name, skipped_count }, generation, rebuilt }, sentAs, isReplacement) {
  if (isReplacement) {
    const { text, tone } = rebuildReport(rebuilt);
    toast(`Replaced ${name}. ${generation ? "No layer used it, so it has a new one." : text}`, tone);
  } else if (name !== sentAs) toast(`Added ${sentAs} as ${name}.`);
  if (skipped_count) toast(`Skipped ${count(skipped_count, "row")} of ${name}. The Files list says why.`);
  if (!generation && !isReplacement)
    toast(`${name} has no obvious geometry, so nothing was drawn. Use it by name in a request.`);
}

/** @param {Question} question */
function questionControls({ text, options }) {
  const choices = options.map(
    ({ value, label }) =>
      html`<label class="choice"><input type="radio" name="answer" value=${value} required />${label}</label>`,
  );
  return html`<fieldset>
    <legend>${text}</legend>
    <div class="choices">${choices}</div>
  </fieldset>`;
}
