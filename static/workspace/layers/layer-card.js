// One layer's card in the list of layers.
import { byId } from "../../common/dom.js";
import { html, nothing, repeat, when } from "../../vendor/lit-html.js";
import { apiUrl, readOnly } from "../boot.js";
import { canGenerate } from "../policy.js";
import { targetOf } from "../targets.js";
import { busyLine } from "../widgets/badges.js";
import { button, iconButton, iconLink } from "../widgets/buttons.js";
import { canBeFixed, disclosure, runProblem } from "../widgets/findings.js";
import { toastError } from "../widgets/toast.js";
import { entities, facts, listed, percent, progress } from "../wording.js";
import { dragCard } from "./dragging.js";
import { opacitySlider } from "./opacity.js";

/** @import { ConsoleLine, Generation, Layer, Workspace } from "../types.js" */
/**
 * @typedef {Workspace & {
 *   composer: import("../chat/composer.js").Composer | null,
 *   names: import("./names.js").LayerNames,
 * }} Panel
 */

/**
 * @param {Panel} panel
 * @param {Layer} layer
 * @param {{ index: number, length: number }} place The layer's index from the bottom, and the number of layers.
 */
export function layerCard(panel, layer, { index, length }) {
  const { conversation, scene, names } = panel;
  const generation = scene.generationOf(layer);
  const revision = conversation.running.find((running) => running.layer === layer.id);
  const activity = revision ? progress(revision) : scene.isLoading(generation) && "Loading";
  const problem = scene.problemOf(generation);
  const canMove = !readOnly && length > 1;

  /** @param {number} places Down the list; up is negative. */
  function move(places) {
    byId("p", "layer-moved").textContent = `${layer.name} is now layer ${length - index + places} of ${length}.`;
    scene.move(layer.id, index - places).catch(toastError);
    document.activeElement?.closest(".layer")?.scrollIntoView({ block: "nearest" });
  }
  /** @param {PointerEvent} event */
  const drag = (event) => dragCard(event, move);
  const moveButtons = () => [
    iconButton("chevron-up", "Move up", () => move(-1), { disabled: index === length - 1 }),
    iconButton("chevron-down", "Move down", () => move(1), { disabled: index === 0 }),
  ];
  const adjustments = () =>
    html`<div class="actions">${opacitySlider(scene, layer)}${when(canMove, moveButtons)}</div>`;

  return html`<li class="layer stack tight ${layer.visible ? "" : "off"}" aria-label=${layer.name}>
    <div>
      <div class="layer-heading" @pointerdown=${canMove ? drag : nothing}>
        ${when(canMove, () => html`<span class="grip" data-icon="grip-vertical" title="Drag to reorder"></span>`)}
        ${names.heading(layer)}
      </div>
      <p class="small muted">${summary(panel, layer, generation)}</p>
    </div>
    ${when(layer.outdated, () => outdatedNotice(panel, generation))} ${when(activity, busyLine)}
    ${when(problem, (run) => runProblem(run, canBeFixed(run) && remedy(panel, generation)))}
    ${consoleOutput(scene.consoleOf(layer.id))}
    ${when(!readOnly, adjustments)} ${actions(panel, layer, generation)}
  </li>`;
}

/** The card of a layer that is still being written or repaired. @param {Generation} generation */
export function pendingCard(generation) {
  return html`<li class="layer pending stack tight">
    <h3>${generation.name}</h3>
    ${busyLine(progress(generation))}
    ${when(generation.run, ({ error }) => html`<p class="small mono error-text">${error}</p>`)}
  </li>`;
}

/**
 * @param {Workspace} workspace
 * @param {Layer} layer
 * @param {Generation} generation
 */
function summary({ conversation }, { id, kind, opacity }, generation) {
  const versions = conversation.versions(id);
  return facts(
    targetOf(kind).label,
    entities(generation),
    versions.length > 1 && `version ${versions.indexOf(generation) + 1} of ${versions.length}`,
    generation.origin === "rebuild" ? "rebuilt" : !generation.uses_model && "no model",
    readOnly && opacity < 1 && `${percent(opacity)} opacity`,
  );
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 */
function outdatedNotice({ conversation }, { datasets }) {
  const { uploads } = conversation.state;
  const replaced = datasets
    .filter(({ id, version }) => uploads.some((now) => now.id === id && now.version !== version))
    .map(({ name, version }) => `version ${version} of ${name}`);
  return html`<p class="notice warning small">
    <strong>Outdated.</strong> It still shows ${listed(replaced) || "an earlier version of a file"}.
  </p>`;
}

/** @param {ConsoleLine[]} lines */
function consoleOutput(lines) {
  if (!lines.length) return nothing;
  const rows = repeat(
    lines,
    (line) => line,
    ({ level, text }) => html`<div data-level=${level}>${text}</div>`,
  );
  return disclosure(
    "Console",
    html`<pre class="code console" tabindex="0" role="group" aria-label="Console output">${rows}</pre>`,
  );
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 */
function remedy({ conversation, source }, generation) {
  if (readOnly) return null;
  if (!canGenerate(generation.kind))
    return button("Edit source", () => source.open(generation), { icon: "code" });
  return (
    !generation.successor && button("Fix", () => conversation.post(generation.id, "fix"), { icon: "wrench" })
  );
}

/**
 * @param {Panel} panel
 * @param {Layer} layer
 * @param {Generation} generation
 */
function actions({ conversation, scene, viewpoint, source, composer }, { id, name, kind, visible }, generation) {
  const download = { href: apiUrl(`generations/${generation.id}/artifact`, { download: "1" }), download: true };
  const revise = () => composer?.revise({ layer: id, name });
  const remove = () => conversation.act("scene", { op: "remove", layer: id });
  return html`<div class="actions">
    ${iconButton(visible ? "eye" : "eye-off", visible ? "Hide" : "Show", () => scene.show(id, !visible))}
    ${iconButton("locate-fixed", "Zoom to", () => viewpoint.do("zoomTo", { layer: id }))}
    ${iconButton("code", "Source and versions", () => source.open(generation))}
    ${when(composer && canGenerate(kind), () => iconButton("message-square", "Ask for a change", revise))}
    ${iconLink("download", `Download as ${targetOf(kind).suffixes[0]}`, download)}
    ${when(!readOnly, () => iconButton("trash-2", "Remove", remove))}
  </div>`;
}
