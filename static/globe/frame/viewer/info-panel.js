// Shows the selected entity's name, description and properties.
import { factsOf } from "../../scene/entity-facts.js";
import { wake } from "./render-loop.js";
import { clock, viewer } from "./viewer.js";

const REFRESH_MS = 500;

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const [panel, title, description, table, follow] = [
  ".info",
  ".info h1",
  ".info-description",
  ".info dl",
  "[name=follow]",
].map(find);
let shown = "";
let timer = 0;

/**
 * @param {string} tag
 * @param {string} textContent
 */
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function refresh() {
  const entity = viewer.selectedEntity;
  clearTimeout(timer);
  panel.hidden = !entity;
  if (!entity) return;
  timer = window.setTimeout(refresh, REFRESH_MS);
  const { title: name, rows, description: html } = factsOf(entity, clock.currentTime);
  title.textContent = name;
  follow.hidden = !entity.position;
  follow.ariaPressed = String(viewer.trackedEntity === entity);
  // lockdown.js sanitises every assignment of HTML. Unchanged text is left alone, so that the user can select it.
  if (html !== shown) description.innerHTML = shown = html;
  if (rows.flat().join("") === table.textContent) return;
  table.replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

export function startInfoPanel() {
  const close = () => (viewer.selectedEntity = undefined);
  viewer.selectedEntityChanged.addEventListener(() => {
    // The refresh waits, so that a property that throws does not fail the script that selected the entity.
    queueMicrotask(refresh);
    wake();
  });
  find("[name=close]").addEventListener("click", close);
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  follow.addEventListener("click", () => {
    viewer.trackedEntity = viewer.trackedEntity === viewer.selectedEntity ? undefined : viewer.selectedEntity;
    refresh();
  });
}
