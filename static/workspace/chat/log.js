// The chat's title, messages and cards.
import { byId, el } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { button } from "../widgets/buttons.js";
import { keyedList } from "../widgets/keyed-list.js";
import { UNTITLED } from "../wording.js";
import { generationCard } from "./generation-card.js";

/** @import { Conversation } from "../conversation.js" */
/** @import { Message, Workspace } from "../types.js" */

const NEAR_END_PX = 48;

/** @param {Workspace} workspace */
export function setUpLog(workspace) {
  const { conversation, scene } = workspace;
  const log = byId("div", "log");
  const draw = keyedList(log);
  const redrawn = followEnd(byId("div", "chat-scroll"), log);

  function update() {
    const messages = [...conversation.messages.values()].sort((a, b) => a.id - b.id);
    const lastSaid = messages.findLast(({ role }) => role !== "notice");
    const shown = messages.filter(({ text, generation, state }) => text || generation || state !== "done");
    draw(shown.map((message) => rowOf(workspace, message, message === lastSaid)));
    byId("div", "welcome").hidden = !conversation.loaded || messages.length > 0;
    showTitle(conversation.state);
    redrawn();
  }

  conversation.on("change", update);
  scene.on("change", update);
  conversation.on("stream", (id) => {
    const stream = log.querySelector(`[data-stream="${id}"]`);
    if (stream) stream.textContent = conversation.streams.get(id) ?? "";
  });
}

/** @param {import("../types.js").State} state */
function showTitle({ title, archived }) {
  Object.assign(byId("h1", "title"), { textContent: title || UNTITLED, title });
  byId("span", "archived").hidden = !archived;
  document.title = `${title || "Workspace"} · Globewright`;
}

/**
 * @param {Workspace} workspace
 * @param {Message} message
 * @param {boolean} isLast
 * @returns {import("../widgets/keyed-list.js").Row}
 */
function rowOf(workspace, message, isLast) {
  const generation = workspace.conversation.generations.get(message.generation ?? "");
  if (generation) return { key: message.id, ...generationCard(workspace, generation) };
  const canRetry = isLast && !readOnly && ["failed", "stopped"].includes(message.state);
  return {
    key: message.id,
    data: [message, canRetry],
    render: () => messageNode(workspace.conversation, message, canRetry),
  };
}

/**
 * @param {Conversation} conversation
 * @param {Message} message
 * @param {boolean} canRetry
 */
function messageNode(conversation, { id, role, state, stage, text, html }, canRetry) {
  if (role === "user") return el("p", { class: "said verbatim" }, text);
  if (role === "notice") return el("p", { class: "aside small muted" }, text);
  if (state === "done") {
    // The server's Markdown renderer escapes raw HTML and refuses images and script links.
    const answer = Object.assign(el("div", { class: "answer" }), { innerHTML: html });
    for (const link of answer.querySelectorAll("a"))
      Object.assign(link, { target: "_blank", rel: "noreferrer" });
    for (const block of answer.querySelectorAll("pre")) block.className = "code";
    return answer;
  }
  if (state === "streaming") {
    const stream = el("span", { class: "verbatim", "data-stream": id }, conversation.streams.get(id) ?? text);
    const thinking = stage === "thinking" && el("span", { class: "muted" }, "Thinking");
    return el("p", { class: "answer", "aria-busy": "true" }, stream, thinking, el("span", { class: "spinner" }));
  }
  const retry =
    canRetry &&
    el(
      "div",
      {},
      button("Retry", () => conversation.act("retry"), { icon: "rotate-ccw" }),
    );
  if (state === "failed") return el("div", { class: "notice danger stack tight" }, el("p", {}, text), retry);
  const partial = text && el("p", { class: "verbatim" }, text);
  return el(
    "div",
    { class: "answer stack tight" },
    partial,
    el("p", { class: "small muted" }, "Stopped."),
    retry,
  );
}

/**
 * Keeps the newest content in view, unless the user has scrolled up to read.
 * @param {HTMLElement} scroller
 * @param {HTMLElement} content
 * @returns {() => void} To be called after each change to the content.
 */
function followEnd(scroller, content) {
  let following = true;
  let lastTop = 0;
  scroller.addEventListener("scroll", () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    following = atEnd || (following && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
  });
  // Content that shrinks pulls the position up, which must not be taken for the user's scrolling.
  const notePosition = () => void (lastTop = scroller.scrollTop);
  const observer = new ResizeObserver(() => {
    if (following && content.childElementCount) scroller.scrollTop = scroller.scrollHeight;
    notePosition();
  });
  observer.observe(content);
  observer.observe(scroller);
  return notePosition;
}
