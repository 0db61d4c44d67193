// The chat's title, messages and cards.
import { byId } from "../../common/dom.js";
import { guard, html, live, ref, repeat, when } from "../../vendor/lit-html.js";
import { readOnly } from "../boot.js";
import { button } from "../widgets/buttons.js";
import { renderKeepingFocus } from "../widgets/focus.js";
import { UNTITLED } from "../wording.js";
import { generationCard } from "./generation-card.js";

/** @import { Conversation } from "../conversation.js" */
/** @import { Message, Workspace } from "../types.js" */

const NEAR_END_PX = 48;

/** @param {Workspace} workspace */
export function setUpLog(workspace) {
  const { conversation, scene } = workspace;
  const log = byId("div", "log");
  const redrawn = followEnd(byId("div", "chat-scroll"), log);

  function update() {
    const messages = [...conversation.messages.values()].sort((a, b) => a.id - b.id);
    const lastSaid = messages.findLast(({ role }) => role !== "notice");
    const shown = messages.filter(({ text, generation, state }) => text || generation || state !== "done");
    const rows = repeat(
      shown,
      ({ id }) => id,
      (message) => row(workspace, message, message === lastSaid),
    );
    renderKeepingFocus(rows, log);
    byId("div", "welcome").hidden = !conversation.loaded || messages.length > 0;
    showTitle(conversation.state);
    redrawn();
  }

  conversation.on("change", update);
  scene.on("change", update);
  // Streamed text goes straight into its element, so that its cost does not grow with the chat.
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
 */
function row(workspace, message, isLast) {
  const generation = workspace.conversation.generations.get(message.generation ?? "");
  if (generation) return generationCard(workspace, generation);
  const canRetry = isLast && !readOnly && ["failed", "stopped"].includes(message.state);
  return guard([message, canRetry], () => messageRow(workspace.conversation, message, canRetry));
}

/**
 * @param {Conversation} conversation
 * @param {Message} message
 * @param {boolean} canRetry
 */
function messageRow(conversation, { id, role, state, stage, text, html: markup }, canRetry) {
  if (role === "user") return html`<p class="said verbatim">${text}</p>`;
  if (role === "notice") return html`<p class="aside small muted">${text}</p>`;
  // The server's Markdown renderer escapes raw HTML and refuses images and script links.
  if (state === "done") return html`<div class="answer" .innerHTML=${markup} ${ref(styleAnswer)}></div>`;
  if (state === "streaming") {
    return html`<p class="answer" aria-busy="true">
      <span class="verbatim" data-stream=${id} .textContent=${live(conversation.streams.get(id) ?? text)}></span>
      ${when(stage === "thinking", () => html`<span class="muted">Thinking</span>`)}
      <span class="spinner"></span>
    </p>`;
  }
  const retry = when(
    canRetry,
    () => html`<div>${button("Retry", () => conversation.act("retry"), { icon: "rotate-ccw" })}</div>`,
  );
  if (state === "failed") return html`<div class="notice danger stack tight"><p>${text}</p>${retry}</div>`;
  return html`<div class="answer stack tight">
    ${when(text, () => html`<p class="verbatim">${text}</p>`)}
    <p class="small muted">Stopped.</p>
    ${retry}
  </div>`;
}

/** Makes an answer's links open in a new tab, and gives its code the page's style. @param {Element} [answer] */
function styleAnswer(answer) {
  for (const link of answer?.querySelectorAll("a") ?? [])
    Object.assign(link, { target: "_blank", rel: "noreferrer" });
  for (const block of answer?.querySelectorAll("pre") ?? []) block.className = "code";
}

/**
 * Keeps the newest content in view, unless the user has scrolled up to read.
 * @param {HTMLElement} scroller
 * @param {HTMLElement} content
 * @returns {() => void} A function to call after each change to the content.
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
