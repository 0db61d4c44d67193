/**
 * @typedef {object} Row
 * @property {string | number} key
 * @property {unknown} data Everything that `render` shows. The row is redrawn only when this changes.
 * @property {() => HTMLElement} render
 */

/**
 * Keeps a container's children in step with a list, touching only the rows that changed, so that typing,
 * selection and focus survive updates. Within a redrawn row, `data-part` says which element is which.
 * @param {HTMLElement} container
 * @returns {(rows: Row[]) => void}
 */
export function keyedList(container) {
  /** @type {Map<Row["key"], { signature: string, node: HTMLElement }>} */
  let drawn = new Map();

  return (rows) => {
    const hadFocus = container.contains(document.activeElement);
    const previous = drawn;
    drawn = new Map();
    for (const { key, data, render } of rows) {
      const signature = JSON.stringify(data);
      const old = previous.get(key);
      const node = old?.signature === signature ? old.node : redraw(old?.node, render);
      drawn.set(key, { signature, node });
    }
    for (const [key, { node }] of previous) if (!drawn.has(key)) node.remove();
    let cursor = container.firstElementChild;
    for (const { node } of drawn.values()) {
      if (node === cursor) cursor = node.nextElementSibling;
      else container.insertBefore(node, cursor);
    }
    if (hadFocus && !container.contains(document.activeElement)) focusQuietly(container);
  };
}

/**
 * @param {HTMLElement | undefined} old
 * @param {Row["render"]} render
 */
function redraw(old, render) {
  const focused = old?.contains(document.activeElement) ? document.activeElement : null;
  const node = render();
  if (!old) return node;
  /** @param {Element} element */
  const twin = (element) => node.querySelector(`[data-part="${element.getAttribute("data-part")}"]`);
  for (const details of old.querySelectorAll("details")) twin(details)?.toggleAttribute("open", details.open);
  old.replaceWith(node);
  if (focused) focusQuietly(/** @type {HTMLElement | null} */ (twin(focused)) ?? node);
  return node;
}

/** @param {HTMLElement} element */
function focusQuietly(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
