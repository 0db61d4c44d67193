// The search box, which finds places in the server's gazetteer with no model call.
import { api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { html, render } from "../../vendor/lit-html.js";
import { serial } from "../timing.js";
import { toastError } from "../widgets/toast.js";

/** @param {import("./viewpoint.js").Viewpoint} viewpoint */
export function setUpPlaceSearch(viewpoint) {
  const box = byId("input", "place");
  const list = byId("ul", "places");
  /** @type {import("../types.js").Place[]} */
  let places = [];
  let active = 0;

  const search = serial(async () => {
    const text = box.value.trim();
    places = text ? await api("GET", `/api/places/?${new URLSearchParams({ q: text })}`) : [];
    active = 0;
    show(Boolean(text) && document.activeElement === box);
  });

  /** @param {boolean} open */
  function show(open) {
    const options = places.map(
      ({ label, kind }, index) =>
        html`<li id="place-${index}" role="option" aria-selected=${index === active} @click=${() => go(index)}>
          <span class="grow">${label}</span><span class="badge">${kind}</span>
        </li>`,
    );
    const none = html`<li role="option" aria-disabled="true" class="muted">No place by that name</li>`;
    render(options.length ? options : none, list);
    list.hidden = !open;
    box.ariaExpanded = `${open}`;
    box.setAttribute("aria-activedescendant", open && places.length ? `place-${active}` : "");
  }

  /** @param {number} index */
  function go(index) {
    if (!places[index]) return;
    box.value = places[index].label;
    show(false);
    viewpoint.do("flyTo", places[index]).catch(toastError);
  }

  let searched = Promise.resolve();
  box.oninput = () => (searched = search().catch(toastError));
  box.onblur = () => show(false);
  // The box must keep the focus, or the list would close before the click.
  list.onmousedown = (event) => event.preventDefault();
  box.onkeydown = (event) => {
    if (event.key === "Enter") searched.then(() => go(active));
    if (event.key === "Escape") show(false);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !places.length) return;
    event.preventDefault();
    active = (active + step + places.length) % places.length;
    show(true);
  };
}
