// The panel under the globe where a layer's source is read, edited, compared and restored, or a new one pasted.
import { api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { apiUrl, readOnly } from "../boot.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { targetOf, targetOfText } from "../targets.js";
import { debounce } from "../timing.js";
import { onPress } from "../widgets/buttons.js";
import { showOptions } from "../widgets/select.js";
import { toastError } from "../widgets/toast.js";
import { Checker } from "./checker.js";

/** @import { Generation } from "../types.js" */

const CHECK_MS = 600;
/** This draft holds the name of the file that the new layer's text came from. */
const FILE_NAME_DRAFT = "source-name:new";

export class SourcePanel {
  #panel = byId("section", "source");
  #versions = byId("select", "source-version");
  #against = byId("select", "source-against");
  #kind = byId("select", "source-kind");
  #run = byId("button", "source-run");
  #conversation;
  /** @type {import("../editor/editor.js").Editor | undefined} */
  #editor;
  /** @type {Checker | undefined} */
  #checker;
  /** The version that is open, or null for pasted source. @type {Generation | null} */
  #generation = null;
  /** That version's source, before any edit. */
  #stored = "";
  /** @type {Element | null} */
  #opener = null;

  /** @param {import("../conversation.js").Conversation} conversation */
  constructor(conversation) {
    this.#conversation = conversation;
    conversation.on("change", () => this.#follow());
    this.#versions.onchange = () => this.#reopen(this.#versions.value, "");
    this.#against.onchange = () => this.#reopen(this.#generation?.id ?? "", this.#against.value);
    this.#kind.onchange = this.#checkSoon;
    this.#panel.onkeydown = (event) => event.key === "Escape" && this.#close();
    onPress(this.#run, () => this.#submit());
    onPress(byId("button", "source-close"), () => this.#close());
    // Discard and Restore hide themselves once pressed, so they first give the focus to the editor.
    onPress(byId("button", "source-discard"), () => {
      this.#editor?.focus();
      saveDraft(this.#draftName, null);
      return this.#generation && this.open(this.#generation);
    });
    onPress(byId("button", "source-restore"), () => {
      this.#editor?.focus();
      return conversation.act("scene", { op: "restore", version: this.#generation?.id });
    });
    for (const button of document.querySelectorAll("button.paste-source")) {
      onPress(/** @type {HTMLButtonElement} */ (button), () => this.paste());
    }
  }

  /**
   * @param {Generation} generation
   * @param {string} [against] The id of a version to show the differences from.
   */
  async open(generation, against = "") {
    const { kind } = generation;
    const [stored, original] = await Promise.all([
      sourceOf(generation.id),
      against ? sourceOf(against) : undefined,
    ]);
    const editor = await this.#reveal();
    this.#generation = generation;
    this.#stored = stored;
    this.#kind.value = kind;
    editor.show({ text: loadDraft(this.#draftName) ?? stored, language: this.#language, readOnly, original });
    this.#showControls(against);
    this.#checker?.showOutcome(generation, stored);
    if (this.#isEdited) this.#checkSoon();
  }

  /**
   * Opens the editor on a new layer: on the text that is given, or else on the unsaved draft.
   * @param {{ text: string, name?: string, kind?: string }} [given] `name` is that of the text's file.
   */
  async paste(given) {
    const editor = await this.#reveal();
    this.#generation = null;
    this.#stored = "";
    if (given) saveDraft(FILE_NAME_DRAFT, given.name ?? null);
    this.#kind.value = given?.kind ?? this.#kind.value;
    const text = given?.text ?? loadDraft(this.#draftName) ?? "";
    editor.show({ text, language: this.#language, readOnly });
    this.#checker?.clear();
    this.#edited();
  }

  get #draftName() {
    return `source:${this.#generation?.id ?? "new"}`;
  }

  get #language() {
    return targetOf(this.#kind.value).language;
  }

  get #isEdited() {
    return this.#editor?.text !== this.#stored;
  }

  async #reveal() {
    const { Editor } = await import("../editor/editor.js");
    this.#editor ??= new Editor(byId("div", "editor"), {
      edited: () => this.#edited(),
      run: () => this.#run.click(),
    });
    this.#checker ??= new Checker(this.#editor, this.#conversation);
    this.#panel.hidden = false;
    if (!this.#panel.contains(document.activeElement)) {
      this.#opener = document.activeElement;
      this.#editor.focus();
    }
    return this.#editor;
  }

  /**
   * @param {string} id
   * @param {string} against
   */
  #reopen(id, against) {
    const generation = this.#conversation.generations.get(id);
    if (generation) this.open(generation, against).catch(toastError);
  }

  #close() {
    this.#panel.hidden = true;
    if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }

  #edited() {
    const text = this.#editor?.text ?? "";
    saveDraft(this.#draftName, this.#isEdited ? text : null);
    if (!this.#generation) {
      const evident = targetOfText(text);
      if (evident && evident.language !== this.#language) this.#kind.value = evident.kind;
      if (!text) saveDraft(FILE_NAME_DRAFT, null);
    }
    this.#showControls();
    this.#checkSoon();
  }

  #checkSoon = debounce(CHECK_MS, () => {
    this.#editor?.setLanguage(this.#language);
    this.#checker?.check(this.#kind.value);
  });

  async #submit() {
    const base = this.#generation;
    const draftName = this.#draftName;
    const source = this.#editor?.text ?? "";
    const purpose = base
      ? { origin: "edit", revises: base.layer }
      : { origin: "paste", name: loadDraft(FILE_NAME_DRAFT) ?? "" };
    const body = { kind: this.#kind.value, source, ...purpose };
    /** @type {Generation} */
    const answered = await this.#conversation.request("POST", "sources", body);
    // The globe may have run it already.
    const generation = this.#conversation.generations.get(answered.id) ?? answered;
    // Another version may have been opened meanwhile.
    if (draftName !== this.#draftName) return;
    this.#checker?.showOutcome(generation, source);
    if (generation.status !== "verified") return;
    // The editor keeps its text, cursor and history, which now belong to the new version.
    saveDraft(draftName, null);
    if (!base) saveDraft(FILE_NAME_DRAFT, null);
    this.#generation = generation;
    this.#stored = source;
    if (this.#isEdited) this.#edited();
    this.#follow();
  }

  /** Shows what has become of the open version: an error on the globe, a repair, a newer version. */
  #follow() {
    const open = this.#generation;
    const latest = this.#conversation.generations.get(open?.id ?? "");
    if (this.#panel.hidden || !open) return;
    // The version has been deleted, along with a file that it was made from.
    if (!latest) return this.#close();
    this.#generation = latest;
    this.#showControls();
    if (this.#isEdited) return;
    if (latest.build !== open.build) this.#reopen(latest.id, this.#against.value);
    else if (latest.run?.error !== open.run?.error) this.#checker?.showOutcome(latest, this.#stored);
  }

  /** @param {string} [against] */
  #showControls(against = this.#against.value) {
    const open = this.#generation;
    const versions = open ? this.#conversation.versions(open.layer) : [];
    const layer = open && this.#conversation.layer(open.layer);
    const shown = layer?.version;
    const isVersion = versions.some(({ id }) => id === open?.id);
    const choices = versions.map(({ id }, index) => ({
      value: id,
      label: `Version ${index + 1}${id === shown ? " (shown)" : ""}`,
    }));
    const others = versions
      .map(({ id }, index) => ({ value: id, label: `Against version ${index + 1}` }))
      .filter(({ value }) => value !== open?.id);
    if (!isVersion) choices.unshift({ value: open?.id ?? "", label: "Failed attempt" });
    showOptions(this.#versions, choices, open?.id);
    showOptions(this.#against, [{ value: "", label: "Compare with…" }, ...others], against);
    byId("h2", "source-title").textContent = (layer ?? open)?.name ?? loadDraft(FILE_NAME_DRAFT) ?? "New layer";
    this.#versions.hidden = this.#against.hidden = this.#versions.length < 2;
    this.#kind.hidden = Boolean(open);
    this.#run.hidden = readOnly;
    this.#run.ariaDisabled = `${!this.#isEdited}`;
    byId("button", "source-discard").hidden = !open || !this.#isEdited;
    byId("button", "source-restore").hidden = readOnly || !isVersion || shown === open?.id || this.#isEdited;
  }
}

/** @param {string} id */
async function sourceOf(id) {
  const [{ readable }, { kind, source }] = await Promise.all([
    import("../editor/editor.js"),
    api("GET", apiUrl(`generations/${id}`)),
  ]);
  return readable(targetOf(kind).language, source);
}
