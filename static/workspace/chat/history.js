// The drawer that lists, searches, renames and archives conversations.
import { api } from "../../common/api.js";
import { byId, el } from "../../common/dom.js";
import { serial } from "../timing.js";
import { ask } from "../widgets/ask.js";
import { iconButton, onPress } from "../widgets/buttons.js";
import { keyedList } from "../widgets/keyed-list.js";
import { toastError } from "../widgets/toast.js";
import { fromNow, UNTITLED } from "../wording.js";

/** @import { Summary } from "../types.js" */

const PAGE_SIZE = 50;

/** @param {import("../conversation.js").Conversation} conversation */
export function setUpHistory(conversation) {
  const filters = byId("form", "history-filters");
  const more = byId("button", "history-more");
  const draw = keyedList(byId("ul", "history-list"));
  let limit = PAGE_SIZE;

  const load = serial(async () => {
    const query = new URLSearchParams(/** @type {any} */ (new FormData(filters)));
    /** @type {{ results: Summary[], next: string | null }} */
    const { results, next } = await api("GET", `/api/conversations/?${query}&limit=${limit}`);
    draw(
      results.map((summary) => {
        const current = summary.id === conversation.id;
        const data = [summary, current, fromNow(summary.updated)];
        return { key: summary.id, data, render: () => row(summary, current, load) };
      }),
    );
    byId("div", "history-empty").hidden = results.length > 0;
    more.hidden = !next;
  });

  filters.onsubmit = (event) => event.preventDefault();
  filters.oninput = () => load().catch(toastError);
  onPress(more, () => {
    limit += PAGE_SIZE;
    return load();
  });
  onPress(byId("button", "open-history"), () => {
    byId("dialog", "history").showModal();
    return load();
  });
}

/**
 * @param {Summary} summary
 * @param {boolean} current
 * @param {() => Promise<void>} reload
 */
function row({ id, title, archived, updated }, current, reload) {
  /** @param {object} change */
  const edit = (change) => api("PATCH", `/api/conversations/${id}/`, change).then(reload);
  async function rename() {
    const box = el("input", { name: "answer", value: title, required: true, maxlength: 200 });
    const answer = await ask("Rename conversation", el("label", { class: "field" }, "Title", box), "Rename");
    if (answer !== null) await edit({ title: answer });
  }
  const link = el(
    "a",
    { class: "grow", href: `/c/${id}/`, "aria-current": current && "page" },
    el("span", { class: "truncate" }, title || UNTITLED),
    el("time", { class: "small muted", datetime: updated }, fromNow(updated)),
  );
  const archive = archived
    ? iconButton("archive-restore", "Unarchive", () => edit({ archived: false }))
    : iconButton("archive", "Archive", () => edit({ archived: true }));
  return el("li", { class: "actions" }, link, iconButton("pencil", "Rename", rename), archive);
}
