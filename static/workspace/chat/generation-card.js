// One request's card in the chat, from its approval to its result.
import { guard, html, ifDefined, live, nothing, when } from "../../vendor/lit-html.js";
import { readOnly } from "../boot.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { canGenerate, policy } from "../policy.js";
import { approvalForm } from "../widgets/approval-form.js";
import { kindBadge, noModelBadge } from "../widgets/badges.js";
import { button, iconButton, iconLink } from "../widgets/buttons.js";
import { disclosure, findingList, runProblem, violationList } from "../widgets/findings.js";
import { count, entities, facts, progress } from "../wording.js";
import { ratingButtons } from "./rating.js";

/** @import { Generation, Workspace } from "../types.js" */
/** @typedef {{ text: string, tone: string, icon?: string }} Headline A headline with no icon has a spinner. */
/** @typedef {(workspace: Workspace, generation: Generation) => unknown} Body */

/** @type {Record<string, Headline>} */
const ENDINGS = {
  failed: { text: "No working result", tone: "danger", icon: "circle-alert" },
  error: { text: "Could not finish", tone: "danger", icon: "circle-alert" },
  stopped: { text: "Stopped", tone: "neutral", icon: "circle-stop" },
  rejected: { text: "Rejected", tone: "neutral", icon: "x" },
  expired: { text: "Expired", tone: "neutral", icon: "clock" },
};

/** @type {Partial<Record<Generation["status"], Body>>} */
const BODIES = { proposed: proposal, running: work, verified: result };

/**
 * The card is rendered again only when what it shows has changed, which keeps a long chat quick.
 * @param {Workspace} workspace
 * @param {Generation} generation
 */
export function generationCard(workspace, generation) {
  const headline = headlineOf(workspace, generation);
  return guard([generation, headline.text, policy.now], () => card(workspace, generation, headline));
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
  if (status === "failed" && generation.origin === "rebuild")
    return { ...ENDINGS.failed, text: "Could not be rebuilt" };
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
  const { status, name, kind } = generation;
  return html`<article class="generation stack tight ${tone}" data-status=${status} aria-label=${name}>
    <header class="row">
      <strong class="headline grow" data-icon=${ifDefined(icon)}>
        ${when(!icon, () => html`<span class="spinner"></span>`)}${text}
      </strong>
      ${originBadges(generation)}${kindBadge(kind)}
    </header>
    ${decision(generation)}${(BODIES[status] ?? ending)(workspace, generation)}
  </article>`;
}

/** @param {Generation} generation */
function originBadges({ id, layer, origin, uses_model }) {
  if (origin === "rebuild")
    return html`<span class="badge" title="Made again from the same source, with no model call">Rebuild</span>`;
  return [when(!uses_model, noModelBadge), when(layer !== id, () => html`<span class="badge">Revision</span>`)];
}

/** Says which reviewer approved the request, and whether they rewrote it. @param {Generation} generation */
function decision({ status, decided_by: reviewer, proposed_intent }) {
  if (!reviewer || status === "rejected") return nothing;
  if (!proposed_intent) return remark(`Approved by ${reviewer}.`);
  return html`<div class="notice info small">
    <p>${reviewer} rewrote this request, and approved it.</p>
    <p class="verbatim">It was: “${proposed_intent}”</p>
  </div>`;
}

/** @type {Body} */
function proposal({ conversation }, generation) {
  const { id, intent } = generation;
  if (readOnly) return purpose(generation);
  if (policy.now.reviewer_approval) {
    return html`${purpose(generation)}
      ${remark("It starts as soon as one of your team’s reviewers approves it.")}
      <div>${button("Withdraw", () => conversation.act("stop", { generation: id }))}</div>`;
  }
  const forget = () => saveDraft(id, null);
  return approvalForm(loadDraft(id) ?? intent, {
    approve: (edited) => conversation.act("approve", { generation: id, intent: edited }).then(forget),
    reject: () => conversation.act("reject", { generation: id }).then(forget),
    edited: (edited) => saveDraft(id, edited),
  });
}

/** @type {Body} */
function work({ conversation }, generation) {
  const { id, run, error, violations } = generation;
  const stop = button("Stop", () => conversation.act("stop", { generation: id }), { icon: "circle-stop" });
  return html`${purpose(generation)} ${when(run?.ok === false && run, (failed) => runProblem(failed))}
    ${when(violations.length, () => remark("The last attempt was refused:"))}
    ${violationList(violations, "danger")}
    ${when(error, () => html`<p class="notice warning small">${error}</p>`)}
    <div class="stream" aria-hidden="true">
      <pre class="code" data-stream=${id} .textContent=${live(conversation.streams.get(id) ?? "")}></pre>
    </div>
    ${when(!readOnly, () => html`<div>${stop}</div>`)}`;
}

/** @type {Body} */
function result(workspace, generation) {
  const { origin, name, description, run, notes, warnings, attempt } = generation;
  const summary = facts(entities(generation), attempt > 1 && `corrected in ${attempt} attempts`);
  return html`${purpose(generation)} ${when(origin === "example", () => remark(`Example: ${name}`))}
    ${when(origin !== "rebuild" && description, remark)} ${findingList(notes, "info")}
    ${when(run?.ok === false && run, (failed) => runProblem(failed))}
    ${when(warnings.length, (number) => disclosure(count(number, "warning"), violationList(warnings, "warning")))}
    ${footer(workspace, generation, html`<span class="small muted">${summary}</span>`)}`;
}

/** @type {Body} */
function ending(workspace, generation) {
  const { id, status, error, uses_model, successor } = generation;
  const retry = () => workspace.conversation.act("retry", { generation: id });
  const label = status === "rejected" ? "Ask again" : "Retry";
  const canRetry = !readOnly && uses_model && !successor && canGenerate(generation.kind);
  return html`${purpose(generation)}
    ${when(error, () => html`<p class="notice small ${ENDINGS[status].tone}">${error}</p>`)}
    ${violationList(generation.violations, "danger")}
    ${footer(workspace, generation, canRetry ? button(label, retry, { icon: "rotate-ccw" }) : nothing)}`;
}

/**
 * Shows what was asked for. Nobody asks for a rebuild, so its card names the layer and the cause.
 * @param {Generation} generation
 */
function purpose({ origin, name, intent }) {
  if (origin !== "rebuild") return html`<p class="verbatim">${intent}</p>`;
  return html`<div><strong>${name}</strong>${remark(intent)}</div>`;
}

/** @param {string} text */
function remark(text) {
  return html`<p class="small muted">${text}</p>`;
}

/**
 * @param {Workspace} workspace
 * @param {Generation} generation
 * @param {unknown} lead What stands before the buttons.
 */
function footer({ conversation, source }, generation, lead) {
  const hasOutput = ["verified", "failed"].includes(generation.status);
  const record = { href: `/review/${generation.id}/`, target: "_blank" };
  return html`<footer class="actions">
    <div class="grow">${lead}</div>
    ${when(hasOutput && !readOnly, () => ratingButtons(conversation, generation))}
    ${when(hasOutput, () => iconButton("code", "View source", () => source.open(generation)))}
    ${when(!readOnly, () => iconLink("external-link", "Open its record", record))}
  </footer>`;
}
