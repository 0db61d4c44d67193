// The Viewer and Cesium as one script sees them: its own collections, and changes that can be undone.
import * as membrane from "../../../sandbox/membrane.js";
import { TIMELINE_LABEL_METHOD, materialTypes } from "../../cesium-internals.js";
import { hooks } from "./method-hooks.js";
import * as settings from "../layers/settings.js";
import { viewerParts } from "./viewer-parts.js";
import { camera, clock, scene, viewer } from "../viewer/viewer.js";

const CALLS_BETWEEN_CHECKS = 512;
/** Writing one of these members of the camera counts as a move, and is not recorded as a setting. */
const CAMERA_POSE = ["position", "direction", "up", "right"];
/** Properties that only pass a value on to another object's, and are recorded there. */
const FORWARDED = /** @type {[object, string, () => object, string][]} */ ([
  [viewer, "shadows", () => scene.shadowMap, "enabled"],
  [viewer, "terrainShadows", () => scene.globe, "shadows"],
  [viewer, "terrainProvider", () => scene.globe, "terrainProvider"],
  [scene, "terrainProvider", () => scene.globe, "terrainProvider"],
]);
const SKY = [Cesium.Moon, Cesium.SkyAtmosphere, Cesium.SkyBox, Cesium.Sun];
const CONSTANT_NAME = /^[A-Z][A-Z0-9_]*$/;

export class ViewerAccess {
  #layer;
  #calls = 0;
  /**
   * The objects that the script has put into the Viewer. They stay the script's own.
   * @type {WeakSet<object>}
   */
  #made = new WeakSet();

  /** @param {import("./script-layer.js").ScriptLayer} layer */
  constructor(layer) {
    this.#layer = layer;
  }

  /** @param {any} value */
  outward(value) {
    return this.#layer.own.substitutes.get(value) ?? membrane.admit(value);
  }

  /** @param {any} value */
  inward(value) {
    return membrane.readmit(value, scene.canvas);
  }

  /**
   * @param {any} object
   * @param {string | symbol} key
   */
  read(object, key) {
    const value = object === clock ? this.#layer.time.readClock(clock, key) : object[key];
    if (Object(value) !== value) return value;
    // A reference can follow private names, so what it resolves to is withheld unless it is a Property.
    if (object instanceof Cesium.ReferenceProperty && key === "resolvedProperty" && !value.getValue)
      return undefined;
    const isOwn = () => this.#made.has(value) || this.#layer.isScripts(value) || this.#layer.owns(value);
    // The clock makes a new current time on each tick, and a starting script may get copies of its other times.
    const isPassing = key === "currentTime" || (object === clock && value !== object[key]);
    if (viewerParts.has(object) && !isPassing && !viewerParts.has(value) && !isOwn()) viewerParts.add(value);
    return value;
  }

  /**
   * @param {any} object
   * @param {string | symbol} key
   * @param {unknown} value
   */
  isConstant(object, key, value) {
    if (object === membrane.namespace) return true;
    if (object === viewer || object === scene)
      return (
        this.#layer.own.substitutes.has(Object(value)) ||
        value === scene ||
        value === camera ||
        value === clock
      );
    if (!viewerParts.has(object) || !Object.getOwnPropertyDescriptor(object, key)?.value) return false;
    if (typeof value === "function" || key === "prototype") return true;
    return CONSTANT_NAME.test(String(key)) && (typeof value !== "object" || Object.isFrozen(value));
  }

  /**
   * @param {any} object
   * @param {string} key
   * @param {any} value
   */
  write(object, key, value) {
    const assign = () => Reflect.set(object, key, value);
    if (!viewerParts.has(object)) return assign();
    this.#checkReplaceable(object, key);
    if (Object(value) === value && !viewerParts.has(value)) this.#made.add(value);
    if (key === "selectedEntity") return assign();
    if (key === "trackedEntity" || this.#isPose(object, key)) {
      this.#layer.noteCameraMove();
      return assign();
    }
    if (key === "clockTrackedDataSource") {
      if (value) this.#layer.adoptClock(value);
      return true;
    }
    const [, , target = () => object, name = key] =
      FORWARDED.find(([from, alias]) => from === object && alias === key) ?? [];
    return settings.record(this.#layer, target(), name, assign);
  }

  /**
   * @param {any} object
   * @param {string} key
   */
  remove(object, key) {
    const remove = () => Reflect.deleteProperty(object, key);
    if (!viewerParts.has(object)) return remove();
    this.#checkReplaceable(object, key);
    return settings.record(this.#layer, object, key, remove);
  }

  /**
   * @param {Function} callee
   * @param {any} self
   * @param {any[]} args
   */
  call(callee, self, args) {
    const layer = this.#layer;
    if (++this.#calls % CALLS_BETWEEN_CHECKS === 0) layer.own.checkLimits();
    if (membrane.nameOf(callee) === "destroy" && (viewerParts.has(self) || self === layer.graphics.imagery)) {
      // Scripts destroy parts of the sky to hide them. The call is skipped, so that the part can be put back.
      if (SKY.some((type) => self instanceof type)) return undefined;
      throw membrane.refusal("Destroying the Viewer or one of its parts");
    }
    const proceed = () => Reflect.apply(callee, self, args);
    const hook = hooks.get(callee);
    if (!hook) return this.#withResult(args.at(-1), proceed);
    const result = hook({ layer, self, args, proceed });
    layer.own.checkAttachments();
    return result;
  }

  /**
   * @param {Function} type
   * @param {any[]} args
   */
  construct(type, args) {
    const build = () => Reflect.construct(type, args);
    // A material's type is registered for good on first use, and a revised script may define it afresh.
    const fabric = type === Cesium.Material && args[0]?.fabric?.type;
    const instance =
      typeof fabric === "string" ? settings.record(this.#layer, materialTypes(Cesium.Material), fabric, build) : build();
    if (instance instanceof Cesium.ScreenSpaceEventHandler) {
      this.#layer.own.handlers.add(instance);
      this.#layer.own.checkAttachments();
    }
    return instance;
  }

  /**
   * Records what a call does to one of the Viewer's values that is passed as its result parameter.
   * @param {any} result
   * @param {() => unknown} proceed
   */
  #withResult(result, proceed) {
    if (!viewerParts.has(result) || !result.equals || Object.isFrozen(result) || this.#isPose(result, ""))
      return proceed();
    const before = { ...result };
    const value = proceed();
    for (const [key, after] of Object.entries(result)) {
      if (Object.is(before[key], after) || membrane.isPrivate(key)) continue;
      result[key] = before[key];
      settings.assign(this.#layer, result, { [key]: after });
    }
    return value;
  }

  /**
   * @param {object} object
   * @param {string} key
   */
  #isPose(object, key) {
    return object === camera
      ? CAMERA_POSE.includes(key)
      : CAMERA_POSE.some((part) => Reflect.get(camera, part) === object);
  }

  /**
   * Refuses to replace Cesium's functions and constants, since other layers and the frame depend on them.
   * @param {any} object
   * @param {string} key
   */
  #checkReplaceable(object, key) {
    const holder =
      membrane.holderOf(object, key) ?? (key in object ? Object.getPrototypeOf(object) : undefined);
    const { value } = (holder && Object.getOwnPropertyDescriptor(holder, key)) ?? {};
    const isMethod = typeof value === "function" && !this.#layer.isScripts(value) && key !== TIMELINE_LABEL_METHOD;
    const isConstant = CONSTANT_NAME.test(key) && value !== undefined && !key.startsWith("DEFAULT_");
    if (isMethod || isConstant || key === "prototype") throw membrane.refusal(`Replacing Cesium's ${key}`);
  }
}
