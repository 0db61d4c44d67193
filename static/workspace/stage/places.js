// The search box: the server's gazetteer, with no model.
import { api } from "../../common/api.js";
import { byId, el, fill } from "../../common/dom.js";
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
    const options = places.map(({ label, kind }, index) => {
      const attributes = { id: `place-${index}`, role: "option", "aria-selected": `${index === active}` };
      const option = el(
        "li",
        attributes,
        el("span", { class: "grow" }, label),
        el("span", { class: "badge" }, kind),
      );
      option.onclick = () => go(index);
      return option;
    });
    const nothing = el(
      "li",
      { role: "option", "aria-disabled": "true", class: "muted" },
      "No place by that name",
    );
    fill(list, ...(options.length ? options : [nothing]));
    list.hidden = !open;
    box.ariaExpanded = `${open}`;
    box.setAttribute("aria-activedescendant", open ? (options[active]?.id ?? "") : "");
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
  // Keeps the focus in the box, so that the list is still there for the click.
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
