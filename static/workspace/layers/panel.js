// The list of layers, with undo and redo.
import { byId } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { onPress } from "../widgets/buttons.js";
import { keyedList } from "../widgets/keyed-list.js";
import { layerCard, pendingCard } from "./layer-card.js";

const HAS_ITS_OWN_UNDO = "input:not([type=radio]), textarea, dialog, #editor";

/**
 * @param {import("../types.js").Workspace} workspace
 * @param {import("../chat/composer.js").Composer | null} composer
 */
export function setUpLayers(workspace, composer) {
  const { conversation, scene } = workspace;
  const draw = keyedList(byId("ul", "layer-list"));

  function update() {
    const pending = conversation.running.filter(({ layer }) => !conversation.entry(layer));
    const rows = [
      ...scene.entries.map((entry) => ({ key: entry.layer, ...layerCard(workspace, composer, entry) })),
      ...pending.map((generation) => ({ key: generation.id, ...pendingCard(generation) })),
    ];
    // The newest layer is drawn over the others, so it is listed above them.
    draw(rows.reverse());
    byId("div", "no-layers").hidden = !conversation.loaded || rows.length > 0;
  }

  conversation.on("change", update);
  scene.on("change", update);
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
