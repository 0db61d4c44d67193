import { el } from "../../common/dom.js";
import { apiUrl, readOnly } from "../boot.js";
import { canGenerate } from "../policy.js";
import { button, iconButton, iconLink } from "../widgets/buttons.js";
import { canBeFixed, runProblem } from "../widgets/findings.js";
import { entities, KIND_NAMES, progress } from "../wording.js";

/** @import { Composer } from "../chat/composer.js" */
/** @import { Generation, SceneEntry, Workspace } from "../types.js" */

/**
 * @param {Workspace} workspace
 * @param {Composer | null} composer
 * @param {SceneEntry} entry
 */
export function layerCard(workspace, composer, entry) {
  const { conversation, scene } = workspace;
  const generation = scene.generationOf(entry);
  const versions = conversation.versions(entry.layer);
  const version = versions.length > 1 && `version ${versions.indexOf(generation) + 1} of ${versions.length}`;
  const parts = [
    KIND_NAMES[generation.kind],
    entities(generation),
    version,
    !generation.uses_model && "no model",
  ];
  const facts = parts.filter(Boolean).join(" · ");
  const revision = conversation.running.find(({ layer }) => layer === entry.layer);
  const activity = revision ? progress(revision) : scene.isLoading(generation) && "Loading";
  const problem = scene.problemOf(generation);

  const render = () =>
    el(
      "li",
      { class: `layer stack tight ${entry.visible ? "" : "off"}`, "aria-label": generation.name },
      el(
        "div",
        {},
        el("h3", { title: generation.name }, generation.name),
        el("p", { class: "small muted" }, facts),
      ),
      activity && activityLine(activity),
      problem && runProblem(problem, canBeFixed(problem) && remedy(workspace, generation)),
      scene.consoleOf(entry.layer),
      actions(workspace, composer, entry, generation),
    );
  return { data: [entry, generation, facts, activity, problem, canGenerate(generation.kind)], render };
}

/** A layer that is still being written or repaired. @param {Generation} generation */
export function pendingCard(generation) {
  const { name, run } = generation;
  const activity = progress(generation);
  const render = () =>
    el(
      "li",
      { class: "layer pending stack tight" },
      el("h3", {}, name),
      activityLine(activity),
      run && el("p", { class: "small mono error-text" }, run.error),
    );
  return { data: [name, activity, run], render };
}

/** @param {string} text */
function activityLine(text) {
  return el("p", { class: "headline small" }, el("span", { class: "spinner" }), text);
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
 * @param {Workspace} workspace
 * @param {Composer | null} composer
 * @param {SceneEntry} entry
 * @param {Generation} generation
 */
function actions({ conversation, scene, viewpoint, source }, composer, { layer, visible }, generation) {
  const download = { href: apiUrl(`generations/${generation.id}/artifact`, { download: "1" }), download: "" };
  const toggle = () => scene.show(layer, !visible);
  return el(
    "div",
    { class: "actions" },
    iconButton(visible ? "eye" : "eye-off", visible ? "Hide" : "Show", toggle, { "data-part": "toggle" }),
    iconButton("locate-fixed", "Zoom to", () => viewpoint.do("zoomTo", { layer })),
    iconButton("code", "Source and versions", () => source.open(generation)),
    composer &&
      canGenerate(generation.kind) &&
      iconButton("message-square", "Ask for a change", () => composer.revise(generation)),
    iconLink("download", `Download as ${generation.kind === "script" ? ".js" : ".czml"}`, download),
    !readOnly && iconButton("trash-2", "Remove", () => conversation.act("scene", { op: "remove", layer })),
  );
}
