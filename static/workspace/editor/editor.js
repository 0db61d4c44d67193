// CodeMirror, set up for the languages of the targets. This module is fetched when first needed.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import stringify from "json-stringify-pretty-compact";
import { HIGHLIGHTING, THEME } from "./theme.js";

/** @import { Language, Violation } from "../types.js" */

const LANGUAGES = { js: javascript(), json: json() };

/**
 * Lays out JSON that is all on one line, as models write it, so that it can be read and compared.
 * @param {Language} language
 * @param {string} source
 */
export function readable(language, source) {
  if (language !== "json" || source.trim().includes("\n")) return source.replace(/\r\n?/g, "\n");
  try {
    return stringify(JSON.parse(source), { maxLength: 90 });
  } catch {
    return source;
  }
}

export class Editor {
  #language = new Compartment();
  #view;
  #common;

  /**
   * @param {HTMLElement} host
   * @param {{ edited(): void, run(): void }} listener
   */
  constructor(host, listener) {
    // In a shadow root CodeMirror adopts its styles, which our CSP allows; elsewhere it adds a <style>.
    const root = host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ root, parent: root });
    this.#common = [
      lintGutter(),
      lineNumbers(),
      history(),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(HIGHLIGHTING),
      placeholder("Paste the source of a new layer"),
      keymap.of([
        { key: "Mod-Enter", run: () => (listener.run(), true) },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      THEME,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && listener.edited()),
    ];
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** @param {{ text: string, language: Language, readOnly: boolean, original?: string }} content */
  show({ text, language, readOnly, original }) {
    const comparison =
      original === undefined
        ? []
        : unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 2 } });
    const extensions = [
      this.#common,
      this.#language.of(LANGUAGES[language]),
      EditorState.readOnly.of(readOnly),
      comparison,
    ];
    this.#view.setState(EditorState.create({ doc: text, extensions }));
  }

  /** @param {Language} language */
  setLanguage(language) {
    this.#view.dispatch({ effects: this.#language.reconfigure(LANGUAGES[language]) });
  }

  /** @param {import("../types.js").Findings} findings */
  mark({ violations, warnings }) {
    const { state } = this.#view;
    const diagnostics = [...violations, ...warnings].map((violation, index) => ({
      ...rangeOf(state, violation),
      severity: /** @type {"error" | "warning"} */ (index < violations.length ? "error" : "warning"),
      message: `${violation.message} ${violation.hint}`,
    }));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  /** Takes the focus, with the cursor at a violation if one is given. @param {Violation} [violation] */
  focus(violation) {
    if (violation) {
      const anchor = rangeOf(this.#view.state, violation).from;
      this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
    }
    this.#view.focus();
  }
}

/**
 * The range runs from a violation's column to the end of its line. A violation about the whole text has no line.
 * @param {EditorState} state
 * @param {Violation} violation
 */
function rangeOf({ doc }, { line, column }) {
  if (!line) return { from: 0, to: 0 };
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  return { from: Math.min(from + (column ? column - 1 : text.search(/\S|$/)), to), to };
}
