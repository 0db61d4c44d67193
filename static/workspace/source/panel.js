// The panel under the globe where a layer's source is read, edited, compared and restored, or a new one pasted.
import { api } from "../../common/api.js";
import { byId, el, fill } from "../../common/dom.js";
import { apiUrl, readOnly } from "../boot.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { debounce } from "../timing.js";
import { onPress } from "../widgets/buttons.js";
import { toastError } from "../widgets/toast.js";
import { Checker } from "./checker.js";
import { kindOf } from "./kind.js";

/** @import { Generation, Kind } from "../types.js" */

const CHECK_MS = 600;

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
    // These two hide themselves, which would leave the keyboard nowhere.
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
    editor.show({ text: loadDraft(this.#draftName) ?? stored, kind, readOnly, original });
    this.#showControls(against);
    this.#checker?.showOutcome(generation, stored);
    if (this.#isEdited) this.#checkSoon();
  }

  /** Opens the editor on a new layer. @param {string} [text] */
  async paste(text) {
    const editor = await this.#reveal();
    this.#generation = null;
    this.#stored = "";
    editor.show({ text: text ?? loadDraft(this.#draftName) ?? "", kind: this.#currentKind, readOnly });
    this.#checker?.clear();
    this.#edited();
  }

  get #draftName() {
    return `source:${this.#generation?.id ?? "new"}`;
  }

  get #currentKind() {
    return /** @type {Kind} */ (this.#kind.value);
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
    if (!this.#generation) this.#kind.value = kindOf(text) ?? this.#kind.value;
    this.#showControls();
    this.#checkSoon();
  }

  #checkSoon = debounce(CHECK_MS, () => {
    this.#editor?.setKind(this.#currentKind);
    this.#checker?.check(this.#currentKind);
  });

  async #submit() {
    const base = this.#generation;
    const draftName = this.#draftName;
    const source = this.#editor?.text ?? "";
    const body = { kind: this.#currentKind, source, origin: base ? "edit" : "paste", revises: base?.layer };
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
    this.#generation = generation;
    this.#stored = source;
    if (this.#isEdited) this.#edited();
    this.#follow();
  }

  /** Shows what has become of the open version: an error on the globe, a repair, a newer version. */
  #follow() {
    const open = this.#generation;
    const latest = this.#conversation.generations.get(open?.id ?? "");
    if (this.#panel.hidden || !open || !latest) return;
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
    const shown = open && this.#conversation.entry(open.layer)?.version;
    const isVersion = versions.some(({ id }) => id === open?.id);
    const choices = versions.map(({ id }, index) => [
      id,
      `Version ${index + 1}${id === shown ? " (shown)" : ""}`,
    ]);
    const others = versions
      .map(({ id }, index) => [id, `Against version ${index + 1}`])
      .filter(([id]) => id !== open?.id);
    setOptions(
      this.#versions,
      isVersion ? choices : [[open?.id ?? "", "Failed attempt"], ...choices],
      open?.id,
    );
    setOptions(this.#against, [["", "Compare with…"], ...others], against);
    fill(byId("h2", "source-title"), open?.name ?? "New layer");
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
  return readable(kind, source);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Each a value and a label.
 * @param {string} [chosen]
 */
function setOptions(select, options, chosen) {
  fill(
    select,
    ...options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );
}
