// The render loop. It draws only while something may be changing, and survives errors.
import { scene, viewer } from "./viewer.js";

/** Drawing goes on for this long after a change, since images and geometry arrive a few frames late. */
const AFTER_CHANGE = { frames: 2, ms: 300 };
/** The longest wait for a frame. A hidden tab draws none. */
const FRAME_WAIT_MS = 3000;
const MAX_HOLD_MS = 1500;

let framesOwed = 0;
let awakeUntil = 0;
let heldUntil = 0;
let lastTickAt = 0;
/** @type {(() => void)[]} */
const waiting = [];

/** Whether a frame is being updated or drawn now. */
export let rendering = false;

/** Has the next frames drawn, because something has changed. */
export function wake() {
  framesOwed = AFTER_CHANGE.frames;
  awakeUntil = performance.now() + AFTER_CHANGE.ms;
}

/** Pauses drawing briefly while layers are restored, since a frame after each layer would slow that down. */
export function hold() {
  heldUntil = performance.now() + 100;
}

/** @returns {Promise<void>} */
export function nextFrame() {
  framesOwed ||= 1;
  return new Promise((resolve) => {
    waiting.push(resolve);
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

/**
 * Updates and draws once.
 * @returns {unknown} what that threw, if anything
 */
export function draw(force = true) {
  rendering = true;
  try {
    if (force) scene.requestRender();
    viewer.resize();
    viewer.render();
    return undefined;
  } catch (error) {
    return error ?? new Error("Rendering failed.");
  } finally {
    rendering = false;
  }
}

/** @param {{ isAnimated(): boolean, onError(error: unknown): void }} hooks */
export function startLoop({ isAnimated, onError }) {
  scene.rethrowRenderErrors = true;
  requestAnimationFrame(function tick() {
    requestAnimationFrame(tick);
    const now = performance.now();
    if (now < heldUntil && now - lastTickAt < MAX_HOLD_MS) return;
    if (now - lastTickAt < 1000 / (viewer.targetFrameRate ?? Infinity)) return;
    lastTickAt = now;
    const wanted = framesOwed > 0 || now < awakeUntil || isAnimated();
    framesOwed = Math.max(0, framesOwed - 1);
    const error = draw(wanted || !viewer.clock.canAnimate);
    if (error) onError(error);
    for (const resolve of waiting.splice(0)) resolve();
  });
}
