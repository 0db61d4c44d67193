// Panels that can be resized, by pointer or arrow keys, and hidden. Sizes are remembered in the browser.
import { byId } from "../../common/dom.js";

const KEY_STEP = 24;
// A phone has room for one panel at a time.
const PHONE = matchMedia("(max-width: 599px) and (orientation: portrait)");

/**
 * Each handle names its panel (`aria-controls`) and the panel's edge that it sits on (`data-edge`).
 * It sets the custom property `--PANEL-size`, which the stylesheet keeps within bounds.
 * @param {HTMLElement} root
 */
export function setUpPanels(root) {
  for (const handle of root.querySelectorAll("div.resizer")) {
    setUpHandle(root, /** @type {HTMLElement} */ (handle));
  }
  for (const toggle of root.querySelectorAll("button.panel-toggle")) {
    const panel = panelOf(toggle);
    toggle.addEventListener("click", () => showPanel(panel.id, Boolean(panel.hidden)));
  }
  const fit = () => PHONE.matches && !byId("section", "chat").hidden && showPanel("chat");
  PHONE.addEventListener("change", fit);
  fit();
}

/** @param {string} id */
export function showPanel(id, shown = true) {
  if (shown && PHONE.matches) showPanel(id === "chat" ? "layers" : "chat", false);
  byId("section", id).hidden = !shown;
  document.querySelector(`.panel-toggle[aria-controls="${id}"]`)?.setAttribute("aria-expanded", `${shown}`);
}

/** @param {Element} control */
function panelOf(control) {
  return byId("section", control.getAttribute("aria-controls") ?? "");
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} handle
 */
function setUpHandle(root, handle) {
  const panel = panelOf(handle);
  const property = `--${panel.id}-size`;
  const upright = handle.ariaOrientation === "vertical";
  const outwards = handle.dataset.edge === "end" ? 1 : -1;
  const size = () => (upright ? panel.offsetWidth : panel.offsetHeight);
  /** @param {PointerEvent} event */
  const position = (event) => (upright ? event.clientX : event.clientY);

  /** @param {number} pixels */
  function resize(pixels) {
    root.style.setProperty(property, `${pixels}px`);
    localStorage.setItem(property, `${size()}px`);
  }

  root.style.setProperty(property, localStorage.getItem(property));
  new ResizeObserver(() => {
    handle.ariaValueNow = String(Math.round((100 * size()) / (upright ? innerWidth : innerHeight)));
  }).observe(panel);
  handle.onkeydown = (event) => {
    const direction = (upright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (direction >= 0) resize(size() + (direction ? KEY_STEP : -KEY_STEP) * outwards);
  };
  handle.onpointerdown = (down) => {
    const start = size();
    down.preventDefault();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => resize(start + (position(move) - position(down)) * outwards);
  };
  handle.onlostpointercapture = () => (handle.onpointermove = null);
}
