// One request's card in the chat, from its approval to its result.
import { el } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { canGenerate, policy } from "../policy.js";
import { approvalForm } from "../widgets/approval-form.js";
import { kindBadge, noModelBadge } from "../widgets/badges.js";
import { button, iconButton, iconLink } from "../widgets/buttons.js";
import { disclosure, runProblem, violationList } from "../widgets/findings.js";
import { count, entities, progress } from "../wording.js";
import { ratingButtons } from "./rating.js";

/** @import { Child } from "../../common/dom.js" */
/** @import { Generation, Workspace } from "../types.js" */
/** @typedef {{ text: string, tone: string, icon?: string }} Headline With no icon, it has a spinner. */

/** @type {Record<string, Headline>} */
const ENDINGS = {
  failed: { text: "No working result", tone: "danger", icon: "circle-alert" },
  error: { text: "Could not finish", tone: "danger", icon: "circle-alert" },
  stopped: { text: "Stopped", tone: "neutral", icon: "circle-stop" },
  rejected: { text: "Rejected", tone: "neutral", icon: "x" },
  expired: { text: "Expired", tone: "neutral", icon: "clock" },
};

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 */
export function generationCard(workspace, generation) {
  const headline = headlineOf(workspace, generation);
  return { data: [generation, headline, canGenerate(generation.kind)], render: () => card(workspace, generation, headline) };
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 * @returns {Headline}
 */
function headlineOf({ scene }, generation) {
  const { status, run } = generation;
  if (status === "proposed") {
    const text = policy.now.reviewer_approval ? "Waiting for a reviewer" : "Waiting for approval";
    return { text, tone: "info", icon: "shield-check" };
  }
  if (status === "running") return { text: progress(generation), tone: "info" };
  if (status === "rejected" && generation.decided_by)
    return { ...ENDINGS.rejected, text: `Rejected by ${generation.decided_by}` };
  if (status !== "verified") return ENDINGS[status];
  if (run?.ok) return { text: "Ran on the globe", tone: "success", icon: "circle-check" };
  if (run) return { text: "Problem on the globe", tone: "warning", icon: "triangle-alert" };
  if (scene.isLoading(generation)) return { text: "Verified; loading", tone: "info" };
  return { text: "Verified; not yet run", tone: "neutral", icon: "check" };
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 * @param {Headline} headline
 */
function card(workspace, generation, { text, tone, icon }) {
  const { status, layer, id } = generation;
  const header = el(
    "header",
    { class: "row" },
    el(
      "strong",
      { class: "headline grow", "data-icon": icon },
      !icon && el("span", { class: "spinner" }),
      text,
    ),
    !generation.uses_model && noModelBadge(),
    layer !== id && el("span", { class: "badge" }, "Revision"),
    kindBadge(generation.kind),
  );
  const body =
    { proposed: proposal, running: work, verified: result }[/** @type {string} */ (status)] ?? ending;
  const attributes = {
    class: `generation stack tight ${tone}`,
    "data-status": status,
    "aria-label": generation.name,
  };
  return el("article", attributes, header, decision(generation), ...body(workspace, generation));
}

/** Which reviewer approved the request, and in what words. @param {Generation} generation */
function decision({ status, decided_by: reviewer, proposed_intent }) {
  if (!reviewer || status === "rejected") return null;
  if (proposed_intent) {
    const asked = el("p", { class: "verbatim" }, `It was: “${proposed_intent}”`);
    return el("div", { class: "notice info small" }, el("p", {}, `${reviewer} rewrote this request, and approved it.`), asked);
  }
  return el("p", { class: "small muted" }, `Approved by ${reviewer}.`);
}

/** @typedef {(workspace: Workspace, generation: Generation) => Child[]} Body */

/** @type {Body} */
function proposal({ conversation }, { id, intent }) {
  if (readOnly) return [intentText(intent)];
  if (policy.now.reviewer_approval) {
    const withdraw = button("Withdraw", () => conversation.act("stop", { generation: id }));
    const why = el(
      "p",
      { class: "small muted" },
      "It starts as soon as one of your team’s reviewers approves it.",
    );
    return [intentText(intent), why, el("div", {}, withdraw)];
  }
  const forget = () => saveDraft(id, null);
  const form = approvalForm(loadDraft(id) ?? intent, {
    approve: (edited) => conversation.act("approve", { generation: id, intent: edited }).then(forget),
    reject: () => conversation.act("reject", { generation: id }).then(forget),
    edited: (edited) => saveDraft(id, edited),
  });
  return [form];
}

/** @type {Body} */
function work({ conversation }, { id, intent, run, error, violations }) {
  const stop = button("Stop", () => conversation.act("stop", { generation: id }), { icon: "circle-stop" });
  const output = el("pre", { class: "code", "data-stream": id }, conversation.streams.get(id));
  return [
    intentText(intent),
    run && !run.ok && runProblem(run),
    violations.length > 0 && el("p", { class: "small muted" }, "The last attempt was refused:"),
    violationList(violations, "danger"),
    error && el("p", { class: "notice warning small" }, error),
    el("div", { class: "stream", "aria-hidden": "true" }, output),
    !readOnly && el("div", {}, stop),
  ];
}

/** @type {Body} */
function result(workspace, generation) {
  const { run, notes, warnings, attempt } = generation;
  const facts = [entities(generation), attempt > 1 && `corrected in ${attempt} attempts`].filter(Boolean);
  return [
    intentText(generation.intent),
    generation.origin === "example" && el("p", { class: "small muted" }, `Example: ${generation.name}`),
    generation.description && el("p", { class: "small muted" }, generation.description),
    notes.length > 0 && el("ul", { class: "findings info" }, ...notes.map((note) => el("li", {}, note))),
    run && !run.ok && runProblem(run),
    warnings.length > 0 &&
      disclosure("warnings", count(warnings.length, "warning"), violationList(warnings, "warning")),
    footer(workspace, generation, el("span", { class: "small muted" }, facts.join(" · "))),
  ];
}

/** @type {Body} */
function ending(workspace, generation) {
  const { id, status, error, uses_model, successor } = generation;
  const retry = () => workspace.conversation.act("retry", { generation: id });
  const label = status === "rejected" ? "Ask again" : "Retry";
  const canRetry = !readOnly && uses_model && !successor && canGenerate(generation.kind);
  return [
    intentText(generation.intent),
    error && el("p", { class: `notice small ${ENDINGS[status].tone}` }, error),
    violationList(generation.violations, "danger"),
    footer(workspace, generation, canRetry && button(label, retry, { icon: "rotate-ccw" })),
  ];
}

/** @param {string} intent */
function intentText(intent) {
  return el("p", { class: "verbatim" }, intent);
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 * @param {Child} lead
 */
function footer({ conversation, source }, generation, lead) {
  const hasOutput = ["verified", "failed"].includes(generation.status);
  const record = { href: `/review/${generation.id}/`, target: "_blank" };
  return el(
    "footer",
    { class: "actions" },
    el("div", { class: "grow" }, lead),
    ...(hasOutput && !readOnly ? ratingButtons(conversation, generation) : []),
    hasOutput && iconButton("code", "View source", () => source.open(generation)),
    !readOnly && iconLink("external-link", "Open its record", record),
  );
}
