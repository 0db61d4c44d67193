// The reviewers' live queue of requests that wait for approval.
import { api } from "../common/api.js";
import { byId, el, fill } from "../common/dom.js";
import { Socket } from "./socket.js";
import { serial } from "./timing.js";
import { approvalForm } from "./widgets/approval-form.js";
import { ask } from "./widgets/ask.js";
import { kindBadge } from "./widgets/badges.js";
import { keyedList } from "./widgets/keyed-list.js";
import { readLive } from "./widgets/link-banner.js";
import { count, fromNow } from "./wording.js";

/** @import { WaitingGeneration } from "./types.js" */

const TICK_MS = 15_000;

const queue = byId("div", "queue");
const draw = keyedList(queue);

const load = serial(async () => {
  /** @type {{ count: number, results: WaitingGeneration[] } | null} */
  const page = await readLive("/api/approvals/");
  if (!page) return;
  // Only an empty queue needs to say why it is empty.
  const policy = page.count === 0 && (await readLive("/api/policy/"));
  if (policy === null) return;
  if (policy) {
    byId("div", "reviewers-approve").hidden = !policy.reviewer_approval;
    byId("div", "members-approve").hidden = policy.reviewer_approval;
  }
  draw(page.results.map((request) => ({ key: request.id, data: [request.id, request.base], render: () => card(request) })));
  for (const time of queue.querySelectorAll("time")) time.textContent = fromNow(time.dateTime);
  fill(byId("span", "waiting"), page.count > 0 && `${count(page.count, "request")} waiting`);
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
  const reasonBox = el("textarea", { name: "answer", rows: 3, maxlength: 2000 });

  async function reject() {
    const field = el(
      "label",
      { class: "field" },
      `Reason, which ${requester} will see (optional)`,
      reasonBox,
    );
    const reason = await ask("Reject this request", field, "Reject");
    if (reason !== null) await decide("reject", { reason });
  }

  const times = [
    "Asked ",
    el("time", { datetime: created }),
    " · expires ",
    el("time", { datetime: expires }),
  ];
  return el(
    "article",
    { class: "card stack tight", "aria-label": `Request from ${requester}` },
    el(
      "header",
      { class: "row" },
      el("h2", { class: "truncate", title: requester }, requester),
      kindBadge(kind),
      el("span", { class: "grow" }),
      el("span", { class: "small muted" }, ...times),
    ),
    base && el("p", {}, "A change to the layer ", el("strong", {}, name)),
    words !== intent && el("p", { class: "verbatim muted" }, `“${words}”`),
    base && alsoSent("That layer’s source", base),
    given.length > 0 && alsoSent("What the model is told of the member’s data", given.join("\n\n")),
    approvalForm(intent, { approve: (edited) => decide("approve", { intent: edited }), reject }),
  );
}

/**
 * The member's own text, which reaches the generator with the intent.
 * @param {string} title
 * @param {string} text
 */
function alsoSent(title, text) {
  return el(
    "details",
    { class: "also-sent", open: true },
    el("summary", { class: "small muted" }, title),
    el("pre", { class: "code", tabindex: 0 }, text),
  );
}

new Socket("/ws/approvals/", { frame: load, closed: load });
setInterval(load, TICK_MS);
load();
