// The render loop. It draws only while something may be changing, and survives errors.
import { scene, viewer } from "./viewer.js";

/** Images and geometry arrive a few frames after the change that asked for them. */
const AFTERGLOW = { frames: 2, ms: 300 };
/** A hidden tab draws no frames. */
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

/** Something has changed. */
export function wake() {
  framesOwed = AFTERGLOW.frames;
  awakeUntil = performance.now() + AFTERGLOW.ms;
}

/** More layers are about to be restored, and a frame between each two would slow that down. */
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

/** @param {{ isAnimated(): boolean, onError(error: unknown): void }} stage */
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
