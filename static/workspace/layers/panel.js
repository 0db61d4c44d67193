// The list of layers, with undo and redo.
import { byId } from "../../common/dom.js";
import { repeat } from "../../vendor/lit-html.js";
import { readOnly } from "../boot.js";
import { onPress } from "../widgets/buttons.js";
import { renderKeepingFocus } from "../widgets/focus.js";
import { layerCard, pendingCard } from "./layer-card.js";
import { LayerNames } from "./names.js";

const HAS_ITS_OWN_UNDO = "input:not([type=radio], [type=range]), textarea, dialog, #editor";

/**
 * @param {import("../types.js").Workspace} workspace
 * @param {import("../chat/composer.js").Composer | null} composer
 */
export function setUpLayers(workspace, composer) {
  const { conversation, scene } = workspace;
  const panel = { ...workspace, composer, names: new LayerNames(scene, update) };

  function update() {
    const pending = conversation.running.filter(({ layer }) => !conversation.layer(layer));
    // The layer that is drawn over the others is listed above them.
    const rows = [
      ...scene.layers.map((layer, index, { length }) => ({
        key: layer.id,
        card: layerCard(panel, layer, { index, length }),
      })),
      ...pending.map((generation) => ({ key: `pending ${generation.id}`, card: pendingCard(generation) })),
    ].reverse();
    const cards = repeat(
      rows,
      ({ key }) => key,
      ({ card }) => card,
    );
    renderKeepingFocus(cards, byId("ul", "layer-list"));
    byId("div", "no-layers").hidden = !conversation.loaded || rows.length > 0;
  }

  conversation.on("change", update);
  scene.on("change", update);
  scene.on("logged", update);
  if (!readOnly) setUpUndo(conversation);
}

/** @param {import("../conversation.js").Conversation} conversation */
function setUpUndo(conversation) {
  const [undo, redo] = ["undo", "redo"].map((op) =>
    onPress(byId("button", op), () => conversation.act("scene", { op })),
  );
  conversation.on("change", () => {
    undo.ariaDisabled = `${!conversation.state.can_undo}`;
    redo.ariaDisabled = `${!conversation.state.can_redo}`;
  });
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.closest(HAS_ITS_OWN_UNDO);
    if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    (event.shiftKey ? redo : undo).click();
  });
}
