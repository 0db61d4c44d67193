// A layer that runs a script in its own sandbox.
import { loadEngine } from "../../../sandbox/interpreter.js";
import { namespace } from "../../../sandbox/membrane.js";
import { LIMITS, LimitError } from "../../../sandbox/policy.js";
import { Sandbox } from "../../../sandbox/sandbox.js";
import { webGlobals } from "../../../sandbox/web-globals.js";
import { overridePresent } from "../../cesium-internals.js";
import { ScriptTime } from "../../scene/script-time.js";
import { isBlankAt } from "../../scene/timed-entities.js";
import * as settings from "../layers/settings.js";
import { ScriptResources } from "./script-resources.js";
import { bookmark } from "../viewer/camera.js";
import { explain } from "../layers/errors.js";
import { Layer } from "../layers/layer.js";
import { rendering, wake } from "../viewer/render-loop.js";
import { download, page } from "../page.js";
import { Timers } from "./timers.js";
import { clock, viewer } from "../viewer/viewer.js";
import { ViewerAccess } from "./viewer-access.js";

/** A script that is still waiting after this long, as a tour does, counts as started and goes on. */
const PATIENCE_MS = { presented: 6000, focused: 30_000, restored: 300 };
/** A restored script's camera moves are undone for `atMost` after it starts, or until `afterBody` after it ends. */
const RESTORING_MS = { atMost: 10_000, afterBody: 500 };
const LINES_A_SECOND = 100;
const NEVER_ENDS = "The script waits for a promise that nothing will ever settle.";

export const engine = loadEngine(download, "quickjs.wasm");

/**
 * The layers whose code is running, innermost last. One script can trigger another's listener.
 * @type {ScriptLayer[]}
 */
const runningLayers = [];
overridePresent((result) => runningLayers.at(-1)?.time.julianNow(result));

/** The id that the page's watchdog was last given as the running layer. @type {string | null} */
let announced = null;

/** @param {string} id */
function announce(id) {
  if (announced === id) return;
  if (announced === null) queueMicrotask(() => page.tell("running", (announced = null)));
  page.tell("running", (announced = id));
}

export class ScriptLayer extends Layer {
  /** @type {ScriptResources} */
  own = new ScriptResources(this);
  /** When its code last ran. */
  activeAt = 0;
  #timers = new Timers();
  #sandbox = new Sandbox(new ViewerAccess(this), {
    onError: (error, line, fatal) => this.fail(explain(error, line, rendering ? "render" : "script"), fatal),
    onActivity: (running) => (running ? this.#entering() : this.#leaving()),
    isMuted: (callback) => !this.visible && this.own.listeners.has(callback),
  });
  #finished = false;
  #restoringUntil = this.focus ? 0 : this.addedAt + RESTORING_MS.atMost;
  /** Puts the camera back where it was before the script first moved it. @type {(() => void) | undefined} */
  #returnCamera;
  #geoCalls = 0;
  #printed = { second: 0, lines: 0 };
  /** The post-processing stages that were on when the layer was hidden. @type {any[]} */
  #pausedStages = [];

  /** @param {import("../../globe.js").LayerSpec} spec */
  constructor(spec) {
    super(spec);
    this.time = new ScriptTime(spec.now, {
      isInCallback: () => this.#sandbox.isInCallback,
      wroteToClock: (key) => settings.writtenBy(this, clock, key),
    });
  }

  get entityCount() {
    return this.own.defaultSource.entities.values.length;
  }

  get content() {
    const { primitives, rectangles } = this.own;
    return { entities: this.entities, primitives, rectangles };
  }

  get isAnimated() {
    return this.own.isAnimated;
  }

  get usage() {
    return this.#sandbox.usage;
  }

  /** A restored layer runs as it first did, but leaves the camera to the saved view. */
  get isRestoring() {
    return performance.now() < this.#restoringUntil;
  }

  /** @param {unknown} value */
  isScripts(value) {
    return this.#sandbox.isScripts(value);
  }

  noteCameraMove() {
    this.movedCamera = true;
    if (!this.#finished || this.isRestoring) this.#returnCamera ??= bookmark();
  }

  async load() {
    await this.graphics.attach(this.own.defaultSource);
    if (this.disposed) return;
    const body = this.#sandbox.run(await engine, this.source, this.#services()).then(() => {
      this.own.checkLimits();
      this.#finished = true;
      this.time.endBody();
      // A script that was still waiting when it counted as started may have built its entities only now.
      if (this.ms && isBlankAt(this.entities, clock.currentTime)) this.#takeClock();
      this.#restoringUntil = Math.min(this.#restoringUntil, performance.now() + RESTORING_MS.afterBody);
    });
    body.catch((error) => this.fail(explain(error, null, "script")));
    await Promise.race([body, this.#patience()]);
    this.ms = performance.now() - this.addedAt;
    this.#takeClock();
  }

  #takeClock() {
    if (!this.disposed) settings.assign(this, clock, this.time.clockChanges(clock, this.entities));
  }

  async #patience() {
    const until =
      performance.now() + PATIENCE_MS[this.present ? "presented" : this.focus ? "focused" : "restored"];
    while (!this.#finished && !this.disposed && (performance.now() < until || this.time.isAwaitingGeo)) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      if (!this.#finished && this.activeAt && !this.#sandbox.canWake) throw new Error(NEVER_ENDS);
    }
  }

  #entering() {
    announce(this.id);
    runningLayers.push(this);
    this.activeAt = performance.now();
  }

  #leaving() {
    runningLayers.pop();
    if (this.#returnCamera && this.isRestoring) this.#putCameraBack();
    wake();
  }

  #putCameraBack() {
    const putBack = this.#returnCamera;
    this.#returnCamera = undefined;
    putBack?.();
  }

  #services() {
    return {
      globals: {
        viewer,
        Cesium: namespace,
        performance: { now: () => performance.now() },
        ...webGlobals,
        ...this.#timers.globals,
      },
      now: this.time.isPinned ? () => this.time.now() : undefined,
      print: (/** @type {string} */ level, /** @type {string} */ text) => this.#print(level, text),
      geo: (/** @type {string} */ name, /** @type {string} */ args) => this.#geo(name, args),
      /** @type {(value: any, method: string, args: unknown[]) => unknown} */
      localize: (value, method, args) =>
        /^(toLocale|locale)[A-Za-z]+$/.test(method) ? value[method](...args) : undefined,
    };
  }

  /**
   * @param {string} level
   * @param {string} text
   */
  #print(level, text) {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#printed.second) this.#printed = { second, lines: 0 };
    if (++this.#printed.lines <= LINES_A_SECOND)
      page.tell("console", this.id, String(level), String(text).slice(0, 2000));
  }

  /**
   * @param {string} name
   * @param {string} args as JSON
   */
  #geo(name, args) {
    if (++this.#geoCalls > LIMITS.geoCalls)
      throw new LimitError(`The script made more than ${LIMITS.geoCalls} geo calls.`);
    return this.time.awaitGeo(page.call("geo", this.id, String(name), String(args)));
  }

  /** @param {boolean} visible */
  show(visible) {
    if (visible === this.visible) return;
    super.show(visible);
    if (!visible)
      this.#pausedStages = [...this.own.stages].filter((stage) => !stage.isDestroyed() && stage.enabled);
    for (const stage of this.#pausedStages) stage.enabled = visible;
    this.#timers.pause(!visible);
  }

  get cleanup() {
    return [
      ...this.own.cleanup,
      () => this.#sandbox.dispose(),
      () => this.#timers.clearAll(),
      // If the script failed halfway, the camera goes back to where it was.
      () => this.#finished || !this.failed || this.#putCameraBack(),
    ];
  }
}
