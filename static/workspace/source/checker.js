import { api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { html, render, when } from "../../vendor/lit-html.js";
import { apiUrl } from "../boot.js";
import { targetOf } from "../targets.js";
import { violationText } from "../widgets/findings.js";

/** @import { Editor } from "../editor/editor.js" */
/** @import { Findings, Generation, Violation } from "../types.js" */

// A longer source is checked only when it is run.
const MAX_CHECKED_LENGTH = 200_000;

/** Shows what is wrong with the editor's text: at its lines, and in a list beneath. */
export class Checker {
  #editor;
  #conversation;
  /** An error on the globe, which no check can see, and the text that raised it. */
  #raised = { source: "", violations: /** @type {Violation[]} */ ([]) };

  /**
   * @param {Editor} editor
   * @param {import("../conversation.js").Conversation} conversation
   */
  constructor(editor, conversation) {
    this.#editor = editor;
    this.#conversation = conversation;
  }

  /**
   * Has the server verify the text as it stands.
   * @param {string} kind
   * @param {boolean} [strict] Apply the rules for a model's output.
   */
  async check(kind, strict = false) {
    const source = this.#editor.text;
    if (!source.trim()) return this.clear();
    if (source.length > MAX_CHECKED_LENGTH) return;
    const body = { kind, source, strict, conversation: this.#conversation.id };
    // A failed request is ignored, because Run checks the text again and reports any failure.
    const findings = await api("POST", apiUrl("verify"), body).catch(() => null);
    if (!findings || source !== this.#editor.text) return;
    const raised = source === this.#raised.source ? this.#raised.violations : [];
    this.#show({ ...findings, violations: [...findings.violations, ...raised] }, "Passes verification");
  }

  /**
   * Shows a generation's violations and warnings, and any error that it raised on the globe.
   * @param {Generation} generation
   * @param {string} source Its text, as the editor shows it.
   */
  showOutcome({ kind, uses_model, violations, warnings, run }, source) {
    const raised = run &&
      !run.ok && { message: run.error, hint: "", line: run.line, column: null, path: null };
    this.#raised = { source, violations: raised ? [raised] : [] };
    this.#show({ violations: [...violations, ...this.#raised.violations], warnings });
    // Stored findings in JSON have only paths, so a fresh check is needed for their lines in this layout.
    const needsLines = targetOf(kind).language === "json" && violations.length + warnings.length > 0;
    if (needsLines && !raised) this.check(kind, uses_model);
  }

  clear() {
    this.#raised = { source: "", violations: [] };
    this.#show({ violations: [], warnings: [] });
  }

  /**
   * @param {Findings} findings
   * @param {string} [clean] What to say if there are none.
   */
  #show(findings, clean = "") {
    const rows = [
      ...findings.violations.map((violation) => this.#row(violation, "danger")),
      ...findings.warnings.map((warning) => this.#row(warning, "warning")),
    ];
    const passed = when(clean, () => html`<p class="headline" data-icon="circle-check">${clean}</p>`);
    render(rows.length ? rows : passed, byId("div", "source-findings"));
    this.#editor.mark(findings);
  }

  /**
   * @param {Violation} violation
   * @param {string} tone
   */
  #row(violation, tone) {
    const jump = () => this.#editor.focus(violation);
    return html`<button type="button" class=${tone} @click=${jump}>${violationText(violation)}</button>`;
  }
}
