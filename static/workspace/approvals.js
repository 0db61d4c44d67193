// The reviewers' live queue of requests that wait for approval.
import { api } from "../common/api.js";
import { byId } from "../common/dom.js";
import { html, repeat, when } from "../vendor/lit-html.js";
import { Socket } from "./socket.js";
import { serial } from "./timing.js";
import { approvalForm } from "./widgets/approval-form.js";
import { kindBadge } from "./widgets/badges.js";
import { readLive } from "./widgets/connection-banner.js";
import { ask, commentBox } from "./widgets/dialogs.js";
import { renderKeepingFocus } from "./widgets/focus.js";
import { count, fromNow } from "./wording.js";

/** @import { WaitingGeneration } from "./types.js" */

const TICK_MS = 15_000;

const load = serial(async () => {
  /** @type {{ count: number, results: WaitingGeneration[] } | null} */
  const page = await readLive("/api/approvals/");
  if (!page) return;
  // The policy is read only to explain why a queue is empty.
  const policy = page.count === 0 && (await readLive("/api/policy/"));
  if (policy === null) return;
  if (policy) {
    byId("div", "reviewers-approve").hidden = !policy.reviewer_approval;
    byId("div", "members-approve").hidden = policy.reviewer_approval;
  }
  renderKeepingFocus(
    repeat(page.results, ({ id }) => id, card),
    byId("div", "queue"),
  );
  byId("span", "waiting").textContent = page.count ? `${count(page.count, "request")} waiting` : "";
  byId("div", "queue-empty").hidden = page.count > 0;
  document.title = `${page.count ? `(${page.count}) ` : ""}Approvals · Globewright`;
});

/** @param {WaitingGeneration} request */
function card({ id, requester, kind, name, words, intent, base, given, created, expires }) {
  /**
   * @param {string} action
   * @param {object} body
   */
  const decide = (action, body) => api("POST", `/api/generations/${id}/${action}/`, body).finally(load);

  async function reject() {
    const label = `Reason, which ${requester} will see (optional)`;
    const reason = await ask("Reject this request", commentBox({ key: id, label, maxLength: 2000 }), "Reject");
    if (reason !== null) await decide("reject", { reason });
  }

  return html`<article class="card stack tight" aria-label="Request from ${requester}">
    <header class="row">
      <h2 class="truncate" title=${requester}>${requester}</h2>
      ${kindBadge(kind)}
      <span class="grow"></span>
      <span class="small muted">
        Asked <time datetime=${created}>${fromNow(created)}</time> · expires
        <time datetime=${expires}>${fromNow(expires)}</time>
      </span>
    </header>
    ${when(base, () => html`<p>A change to the layer <strong>${name}</strong></p>`)}
    ${when(words !== intent, () => html`<p class="verbatim muted">“${words}”</p>`)}
    ${when(base, () => alsoSent("That layer’s source", base))}
    ${when(given.length, () => alsoSent("What the model is told of the member’s data", given.join("\n\n")))}
    ${approvalForm(intent, { approve: (edited) => decide("approve", { intent: edited }), reject })}
  </article>`;
}

/**
 * Shows text of the member's own that reaches the generator along with the intent.
 * @param {string} title
 * @param {string} text
 */
function alsoSent(title, text) {
  return html`<details class="also-sent" open>
    <summary class="small muted">${title}</summary>
    <pre class="code" tabindex="0">${text}</pre>
  </details>`;
}

new Socket("/ws/approvals/", { frame: load, closed: load });
setInterval(load, TICK_MS);
load();
