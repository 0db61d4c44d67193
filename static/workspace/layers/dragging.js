// Drags a layer's card up or down its list. It uses pointer events, since HTML drag and drop ignores touch.

/** A press becomes a drag once the pointer has moved this far. */
const THRESHOLD_PX = 4;
/** The list scrolls while the pointer is within this distance of its top or bottom. */
const EDGE_PX = 32;

/**
 * Follows a press on a card's header. A finger must start on the grip, because elsewhere it scrolls the list.
 * @param {PointerEvent} down
 * @param {(places: number) => void} dropped Told how many places down the list the card went; up is negative.
 */
export function dragCard(down, dropped) {
  const pressed = /** @type {HTMLElement} */ (down.target);
  const canStart = down.pointerType === "mouse" ? !pressed.closest("button, input") : pressed.matches(".grip");
  if (down.button !== 0 || !canStart) return;

  const card = /** @type {HTMLElement} */ (pressed.closest(".layer"));
  const scroller = /** @type {HTMLElement} */ (card.closest(".scroll"));
  const cards = /** @type {HTMLElement[]} */ ([...scroller.querySelectorAll(".layer:not(.pending)")]);
  const start = down.clientY + scroller.scrollTop;
  const listening = new AbortController();
  let pointerY = down.clientY;
  let frame = 0;

  const follow = () => shiftCards(cards, card, pointerY + scroller.scrollTop - start);

  function animate() {
    const { top, bottom } = scroller.getBoundingClientRect();
    const beyond = Math.max(0, pointerY - bottom + EDGE_PX) - Math.max(0, top + EDGE_PX - pointerY);
    scroller.scrollTop += beyond / 4;
    follow();
    frame = requestAnimationFrame(animate);
  }

  /** @param {PointerEvent} move */
  function moved({ clientY }) {
    pointerY = clientY;
    if (frame || Math.abs(clientY - down.clientY) < THRESHOLD_PX) return;
    card.classList.add("dragged");
    animate();
  }

  /** @param {boolean} isDropped */
  function end(isDropped) {
    const places = isDropped && frame ? follow() : 0;
    listening.abort();
    cancelAnimationFrame(frame);
    card.classList.remove("dragged");
    for (const each of cards) each.style.translate = "";
    if (places) dropped(places);
  }

  // Without the capture, the globe's frame would take the pointer's events when it passed over.
  pressed.setPointerCapture(down.pointerId);
  const { signal } = listening;
  addEventListener("pointermove", moved, { signal });
  addEventListener("pointerup", () => end(true), { signal });
  addEventListener("pointercancel", () => end(false), { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && end(false), { signal });
}

/**
 * Shifts the dragged card, and moves aside each card whose middle it has passed.
 * @param {HTMLElement[]} cards
 * @param {HTMLElement} dragged
 * @param {number} wanted How many pixels down the pointer has moved.
 * @returns {number} How many places down the list the card now is.
 */
function shiftCards(cards, dragged, wanted) {
  /** @param {HTMLElement} card */
  const bottomOf = (card) => card.offsetTop + card.offsetHeight;
  const [highest, lowest] = [cards[0].offsetTop, bottomOf(cards[cards.length - 1])];
  const shift = Math.min(Math.max(wanted, highest - dragged.offsetTop), lowest - bottomOf(dragged));
  const room = dragged.offsetHeight + cards[1].offsetTop - bottomOf(cards[0]);
  const leadingEdge = shift + (shift > 0 ? bottomOf(dragged) : dragged.offsetTop);
  const direction = Math.sign(shift);
  let places = 0;
  for (const card of cards) {
    const isAhead = Math.sign(card.offsetTop - dragged.offsetTop) === direction && card !== dragged;
    const isPassed = isAhead && (leadingEdge - card.offsetTop - card.offsetHeight / 2) * direction > 0;
    if (isPassed) places += direction;
    card.style.translate = `0 ${card === dragged ? shift : isPassed ? -direction * room : 0}px`;
  }
  return places;
}
