import { byId } from "../../common/dom.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { canGenerate, policy } from "../policy.js";
import { targetOf } from "../targets.js";
import { onPress } from "../widgets/buttons.js";
import { showPanel } from "../widgets/panels.js";
import { messageOf } from "../widgets/toast.js";
import { showExamples } from "./examples.js";

/** @import { Workspace } from "../types.js" */

/** The message box. Text leaves it, and its saved draft, only once the server has the message. */
export class Composer {
  #form = byId("form", "composer");
  #box = byId("textarea", "message");
  #send = byId("button", "send");
  #workspace;
  #draftName;
  /** The id changes only with the text, so that sending the text again after a failure cannot post it twice. */
  #clientId = newId();
  /** @type {{ layer: string, name: string } | null} */
  #revising = null;

  /** @param {Workspace} workspace */
  constructor(workspace) {
    const { conversation } = workspace;
    this.#workspace = workspace;
    this.#draftName = conversation.id ?? "new";
    this.#restoreDraft();
    this.#box.oninput = () => this.#setText(this.#box.value);
    this.#box.onkeydown = (event) => {
      if (event.key === "Escape") this.revise(null);
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#send.click();
    };
    onPress(this.#send, () => this.#submit()).disabled = false;
    onPress(byId("button", "find-examples"), () => this.#send.click());
    this.#form.onchange = () => this.#saveDraft();
    policy.on("change", () => {
      this.#choose(this.#kind);
      this.#showRevising(this.#revising);
    });
    onPress(byId("button", "stop"), () => conversation.act("stop").then(() => this.#box.focus()));
    onPress(byId("button", "stop-revising"), () => this.revise(null));
    for (const starter of byId("div", "welcome").querySelectorAll("button")) {
      onPress(starter, () => this.#deliver(starter.innerText.trim(), newId()));
    }
    conversation.on("change", () => this.#update());
  }

  /** Makes the next message a change to this layer. @param {{ layer: string, name: string } | null} target */
  revise(target) {
    this.#showRevising(target);
    this.#saveDraft();
    if (target) showPanel("chat");
    this.#box.focus();
  }

  /** @param {{ layer: string, name: string } | null} target */
  #showRevising(target) {
    this.#revising = target;
    byId("div", "revising").hidden = !target;
    byId("fieldset", "kinds").hidden = Boolean(target) || !policy.now.model;
    byId("strong", "revising-name").textContent = target?.name ?? "";
  }

  get #kind() {
    return String(new FormData(this.#form).get("kind"));
  }

  /** Sets the switch to this kind, or to Chat if the policy does not offer it. @param {string} kind */
  #choose(kind) {
    const chosen = kind && targetOf(kind) && canGenerate(kind) ? kind : "";
    for (const choice of byId("fieldset", "kinds").querySelectorAll("input"))
      choice.checked = choice.value === chosen;
  }

  async #submit() {
    const text = this.#box.value;
    if (!text.trim()) return;
    const problem = byId("p", "composer-problem");
    problem.textContent = "";
    try {
      await this.#deliver(text, this.#clientId, () => this.#clear(text));
    } catch (error) {
      problem.textContent = `Not sent. ${messageOf(error)}`;
    }
  }

  /**
   * @param {string} text
   * @param {string} clientId
   * @param {() => void} [stored] Called when the server has the words.
   */
  async #deliver(text, clientId, stored) {
    if (!policy.now.model) await policy.refresh();
    if (!policy.now.model) return showExamples(this.#workspace, text, stored);
    const { conversation, viewpoint } = this.#workspace;
    const revises = this.#revising?.layer;
    const kind = revises ? undefined : this.#kind;
    const context = await viewpoint.describe();
    await conversation.act("message", { text, kind, revises, context, client_id: clientId });
    stored?.();
    this.revise(null);
    const scroller = byId("div", "chat-scroll");
    scroller.scrollTop = scroller.scrollHeight;
  }

  /** Removes the sent text, and keeps whatever was typed while it was on its way. @param {string} sent */
  #clear(sent) {
    if (this.#box.value.startsWith(sent)) this.#setText(this.#box.value.slice(sent.length));
  }

  /** @param {string} text */
  #setText(text) {
    if (this.#box.value !== text) this.#box.value = text;
    this.#clientId = newId();
    this.#saveDraft();
  }

  #saveDraft() {
    const text = this.#box.value;
    const draft = { text, clientId: this.#clientId, revising: this.#revising, kind: this.#kind };
    saveDraft(this.#draftName, text || this.#revising ? JSON.stringify(draft) : null);
  }

  #restoreDraft() {
    const draft = JSON.parse(loadDraft(this.#draftName) ?? "null");
    this.#showRevising(draft?.revising ?? null);
    if (draft?.kind) this.#choose(draft.kind);
    // The user may have typed in the box before this script loaded.
    if (this.#box.value) return this.#setText([draft?.text, this.#box.value].filter(Boolean).join("\n"));
    this.#box.value = draft?.text ?? "";
    this.#clientId = draft?.clientId ?? this.#clientId;
  }

  #update() {
    const { conversation } = this.#workspace;
    byId("button", "stop").hidden = !conversation.replying && !conversation.running.length;
    // A new conversation has just been stored, so its draft moves to its id.
    if (conversation.id && conversation.id !== this.#draftName) {
      saveDraft(this.#draftName, null);
      this.#draftName = conversation.id;
      this.#saveDraft();
    }
    const revised = this.#revising && conversation.layer(this.#revising.layer);
    if (revised) this.#showRevising({ layer: revised.id, name: revised.name });
    // The message may have arrived although its acknowledgement never did.
    const arrived = [...conversation.messages.values()].some(({ client_id }) => client_id === this.#clientId);
    if (arrived && !this.#send.ariaBusy) {
      this.#showRevising(null);
      this.#setText("");
      byId("p", "composer-problem").textContent = "";
    }
  }
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
function newId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
