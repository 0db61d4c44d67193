// Files, by button or by drag and drop, and the list of those in the conversation.
import { ApiError } from "../../common/api.js";
import { byId, el } from "../../common/dom.js";
import { boot, readOnly } from "../boot.js";
import { ask } from "../widgets/ask.js";
import { disclosure } from "../widgets/findings.js";
import { keyedList } from "../widgets/keyed-list.js";
import { messageOf, toast } from "../widgets/toast.js";
import { count } from "../wording.js";

/** @import { Upload, Workspace } from "../types.js" */
/** @typedef {{ key: string, text: string, options: { value: string, label: string }[] }} Question */

/** @param {Workspace} workspace */
export function setUpUploads(workspace) {
  const { conversation, scene } = workspace;
  const draw = keyedList(byId("ul", "file-list"));
  conversation.on("change", () => {
    const { uploads } = conversation.state;
    draw(uploads.map((upload) => ({ key: upload.id, data: upload, render: () => fileRow(upload) })));
    byId("div", "files").hidden = !uploads.length;
  });
  if (readOnly) return;

  const picker = byId("input", "file-picker");
  picker.onchange = () => {
    addAll(workspace, [...(picker.files ?? [])]);
    picker.value = "";
  };
  for (const button of document.querySelectorAll(".pick-file"))
    button.addEventListener("click", () => picker.click());

  const overlay = byId("div", "drop-zone");
  // Drags over the globe's frame reach this page only as the globe's own event.
  scene.globe.then(
    (globe) => globe.addEventListener("file-drag", () => (overlay.hidden = false)),
    () => {},
  );
  addEventListener("dragenter", (event) => (overlay.hidden = !event.dataTransfer?.types.includes("Files")));
  overlay.ondragover = (event) => event.preventDefault();
  overlay.ondragleave = overlay.onpointermove = () => (overlay.hidden = true);
  overlay.ondrop = (event) => {
    event.preventDefault();
    overlay.hidden = true;
    addAll(workspace, [...(event.dataTransfer?.files ?? [])]);
  };
}

/**
 * @param {Workspace} workspace
 * @param {File[]} files
 */
async function addAll(workspace, files) {
  for (const file of files) {
    const busy = el(
      "p",
      { class: "headline small" },
      el("span", { class: "spinner" }),
      `Reading ${file.name}`,
    );
    byId("div", "uploading").append(busy);
    try {
      if (file.size > boot.max_upload_bytes) {
        throw new Error(`It is larger than the limit of ${Math.round(boot.max_upload_bytes / 2 ** 20)} MB.`);
      }
      await (/\.m?js$/i.test(file.name)
        ? workspace.source.paste(await file.text())
        : send(workspace, file, {}));
    } catch (error) {
      toast(`${file.name} was not added. ${messageOf(error)}`, "danger");
    }
    busy.remove();
  }
}

/**
 * @param {Workspace} workspace
 * @param {File} file
 * @param {Record<string, string>} choices The user's answers so far to the reader's questions.
 * @returns {Promise<void>}
 */
async function send(workspace, file, choices) {
  const form = new FormData();
  form.set("file", file);
  form.set("choices", JSON.stringify(choices));
  try {
    announce(await workspace.conversation.request("POST", "uploads", form));
  } catch (error) {
    /** @type {Question | undefined} */
    const question = error instanceof ApiError ? error.body.question : undefined;
    if (!question) throw error;
    const answer = await ask(file.name, questionControls(question), "Continue");
    if (answer !== null) await send(workspace, file, { ...choices, [question.key]: answer });
  }
}

/** @param {{ upload: Upload, generation: object | null }} result */
function announce({ upload: { name, skipped_count }, generation }) {
  if (skipped_count) toast(`Skipped ${count(skipped_count, "row")} of ${name}. The Files list says why.`);
  if (!generation)
    toast(`${name} has no obvious geometry, so nothing was drawn. Use it by name in a request.`);
}

/** @param {Question} question */
function questionControls({ text, options }) {
  const choices = options.map(({ value, label }) =>
    el(
      "label",
      { class: "choice" },
      el("input", { type: "radio", name: "answer", value, required: true }),
      label,
    ),
  );
  return el("fieldset", {}, el("legend", {}, text), el("div", { class: "choices" }, ...choices));
}

/** @param {Upload} upload */
function fileRow({ name, format, rows, skipped, skipped_count }) {
  const unlisted = skipped_count - skipped.length;
  const reasons = [...skipped, ...(unlisted ? [`And ${unlisted.toLocaleString("en")} more.`] : [])];
  const list = el("ul", { class: "findings warning" }, ...reasons.map((reason) => el("li", {}, reason)));
  return el(
    "li",
    { class: "file", "data-icon": "table" },
    el(
      "div",
      { class: "grow" },
      el("p", { class: "truncate", title: name }, name),
      el("p", { class: "small muted" }, `${format.toUpperCase()} · ${count(rows, "row")}`),
      skipped_count > 0 && disclosure("skipped", `${count(skipped_count, "row")} skipped`, list),
    ),
  );
}
