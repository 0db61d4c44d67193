// Stops data from becoming code, markup or a navigation. It runs after the Viewer is built, which needs `eval`.
import { lockRenderLoop } from "../cesium-internals.js";
import { page } from "./page.js";
import { viewer } from "./viewer/viewer.js";

const PURIFY = {
  FORBID_TAGS: ["style", "form", "input", "button", "select", "textarea", "dialog"],
  FORBID_ATTR: ["id", "name"],
};

/** Adds a second Content-Security-Policy without 'unsafe-eval'. The browser enforces both. */
function forbidEval() {
  const content = `script-src ${new URL("../..", import.meta.url)} blob: 'wasm-unsafe-eval'`;
  document.head.append(
    Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }),
  );
}

/** Cesium builds credits, timeline labels and KML descriptions from HTML that a script or a file supplies. */
function sanitizeMarkup() {
  const { get } = /** @type {PropertyDescriptor} */ (
    Object.getOwnPropertyDescriptor(Element.prototype, "innerHTML")
  );
  Object.defineProperty(Element.prototype, "innerHTML", {
    get,
    /** @this {Element} */
    set(html) {
      const clean = libraries.DOMPurify.sanitize(String(html), { ...PURIFY, RETURN_DOM_FRAGMENT: true });
      this.replaceChildren(clean ?? "");
    },
  });
}

/** A link or a dropped file would navigate the frame, so the page takes them over. */
function forbidNavigation() {
  addEventListener(
    "click",
    (event) => {
      const link = event.target instanceof Element && event.target.closest("a, area");
      if (!link) return;
      event.preventDefault();
      if (event.isTrusted && link.hasAttribute("href")) page.tell("openLink", link.getAttribute("href"));
    },
    { capture: true },
  );
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
  addEventListener(
    "dragenter",
    (event) => event.dataTransfer?.types.includes("Files") && page.tell("fileDrag"),
  );
}

export function lockDown() {
  forbidEval();
  sanitizeMarkup();
  forbidNavigation();
  lockRenderLoop(viewer);
}
