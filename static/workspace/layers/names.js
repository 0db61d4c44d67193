import { byId } from "../../common/dom.js";
import { html } from "../../vendor/lit-html.js";
import { readOnly } from "../boot.js";
import { iconButton } from "../widgets/buttons.js";
import { toastError } from "../widgets/toast.js";

/** @import { Layer } from "../types.js" */

/** Shows each layer's name, and lets the user edit one in place. */
export class LayerNames {
  #scene;
  #redraw;
  /** The id of the layer whose name is being edited. @type {string | null} */
  #editing = null;

  /**
   * @param {import("../stage/scene.js").Scene} scene
   * @param {() => void} redraw Renders the list of layers again.
   */
  constructor(scene, redraw) {
    this.#scene = scene;
    this.#redraw = redraw;
  }

  /** @param {Layer} layer */
  heading(layer) {
    const { id, name } = layer;
    if (readOnly) return html`<h3 class="grow" title=${name}>${name}</h3>`;
    if (id === this.#editing) return this.#box(layer);
    const edit = () => this.#edit(id);
    return html`<h3 class="grow" title=${name} @dblclick=${edit}>${name}</h3>
      ${iconButton("pencil", "Rename", edit)}`;
  }

  /** @param {string} id */
  #edit(id) {
    this.#editing = id;
    this.#redraw();
    byId("input", "layer-name").focus();
    byId("input", "layer-name").select();
  }

  /** @param {Layer} layer */
  #box(layer) {
    /** @param {KeyboardEvent & { target: HTMLInputElement }} event */
    const finishByKey = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      // Otherwise Enter would go on to press the button that takes the focus.
      event.preventDefault();
      const header = event.target.parentElement;
      this.#finish(layer, event.key === "Enter" ? event.target.value : "");
      header?.querySelector("button")?.focus();
    };
    // The box also loses the focus when it is closed, when its card is moved, and when the user changes windows.
    /** @param {{ target: HTMLInputElement }} event */
    const finishIfLeft = ({ target }) =>
      setTimeout(() => {
        if (target.isConnected && document.activeElement !== target) this.#finish(layer, target.value);
      });
    return html`<input
      id="layer-name"
      class="grow"
      aria-label="Layer name"
      maxlength="200"
      autocomplete="off"
      enterkeyhint="done"
      value=${layer.name}
      @keydown=${finishByKey}
      @blur=${finishIfLeft}
    />`;
  }

  /**
   * @param {Layer} layer
   * @param {string} typed A blank name leaves the layer's name as it is.
   */
  #finish({ id, name }, typed) {
    if (this.#editing !== id) return;
    this.#editing = null;
    if (typed.trim() && typed.trim() !== name) this.#scene.rename(id, typed.trim()).catch(toastError);
    this.#redraw();
  }
}
