// The slider that fades a layer. The globe follows it at once, and letting go saves one change.
import { html, live } from "../../vendor/lit-html.js";
import { toastError } from "../widgets/toast.js";
import { percent } from "../wording.js";

/** A held arrow key sends a "change" event with every repeat, so saving waits for the key's release. */
let isKeyHeld = false;

/**
 * @param {import("../stage/scene.js").Scene} scene
 * @param {import("../types.js").Layer} layer
 */
export function opacitySlider(scene, { id, opacity }) {
  /** @param {{ target: HTMLInputElement }} event */
  const preview = ({ target }) => scene.previewOpacity(id, target.valueAsNumber / 100);

  function save() {
    isKeyHeld = false;
    scene.saveOpacity().catch(toastError);
  }

  return html`<div class="opacity grow" data-icon="blend" title="Opacity">
    <input
      type="range"
      aria-label="Opacity"
      aria-valuetext=${percent(opacity)}
      step="5"
      .value=${live(String(Math.round(opacity * 100)))}
      @input=${preview}
      @keydown=${() => (isKeyHeld = true)}
      @change=${() => isKeyHeld || save()}
      @keyup=${save}
      @pointerup=${save}
      @blur=${save}
    />
    <span class="small" aria-hidden="true">${percent(opacity)}</span>
  </div>`;
}
