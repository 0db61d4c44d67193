// Every use of a private or undocumented member of Cesium, and every part of Cesium that we replace.
// Read this file when Cesium is upgraded. tests/globe/test_cesium_internals.py checks that these members still
// exist, and that no other file uses any. The frame, exported pages, the server's CZML probe and the asset
// build all import this module, so it does nothing when it is loaded.

/** @import { BoundingSphere, Camera, DataSource, Entity, ImageryLayer, PrimitiveCollection, Scene, Viewer } from "cesium" */

/** @param {unknown} value @returns {any} */
const untyped = (value) => value;

/**
 * Replaces a method with `wrapper`, which is given a function that runs the original.
 * @param {any} holder
 * @param {string} name
 * @param {(proceed: () => any, ...args: any[]) => unknown} wrapper
 */
function wrap(holder, name, wrapper) {
  const original = holder[name];
  holder[name] = function (/** @type {unknown[]} */ ...args) {
    return wrapper(() => original.apply(this, args), ...args);
  };
}

// Loading

/** @typedef {{ resolve(value: unknown): void, reject(error: unknown): void }} Deferred */

/**
 * Passes all of Cesium's downloads through `route`, since Cesium has no hook that sees every request.
 * @param {(url: string, deferred: Deferred, load: (url: string, deferred: Deferred) => unknown) => unknown} route
 */
export function routeDownloads(route) {
  const loaders = untyped(Cesium.Resource)._Implementations;
  const { loadWithXhr, loadImageElement } = loaders;
  /** @type {(url: string, ...rest: any[]) => unknown} */
  loaders.loadWithXhr = (url, type, method, data, headers, deferred, mimeType) =>
    route(url, deferred, (address, watched) =>
      loadWithXhr(address, type, method, data, headers, watched, mimeType),
    );
  // Images always load with CORS. Cesium takes the app's host for its own origin, and WebGL would refuse them.
  /** @type {(url: string, crossOrigin: boolean, deferred: Deferred) => unknown} */
  loaders.loadImageElement = (url, _, deferred) =>
    route(url, deferred, (address, watched) => loadImageElement(address, true, watched));
}

/** Gives each worker all of Cesium's embedded worker code, since a worker in a page on disk can load no script. */
export function startWorkersFromMemory() {
  untyped(Cesium.TaskProcessor)._canTransferArrayBuffer = Promise.resolve(true);
  Object.defineProperty(Cesium.TaskProcessor.prototype, "_worker", {
    get() {
      const code = [untyped(globalThis).CESIUM_WORKERS, `;CesiumWorkers.${this._workerPath}();`];
      return (this.worker ??= new Worker(URL.createObjectURL(new Blob(code, { type: "text/javascript" }))));
    },
  });
}

// The Viewer

/** The Scene's undocumented getters for renderer resources, which are replaced whenever the canvas is resized. */
export const RENDERER_RESOURCE = /^(context|frameState|view|defaultView)$|Texture$/;

/** The one method of the Viewer's parts that scripts may replace. It is the usual way to label the timeline. */
export const TIMELINE_LABEL_METHOD = "makeLabel";

/**
 * Keeps Cesium's own render loop off, so that a script can neither stop nor double the frame's loop.
 * @param {Viewer} viewer
 */
export function lockRenderLoop(viewer) {
  Object.defineProperty(viewer.cesiumWidget, "useDefaultRenderLoop", { get: () => true, set() {} });
}

/**
 * Runs each frame of Cesium's own loop inside `wrapper`, since no event comes before a frame's first callback.
 * @param {Viewer} viewer
 * @param {(render: () => void) => void} wrapper
 */
export function wrapFrames(viewer, wrapper) {
  wrap(viewer.cesiumWidget, "render", wrapper);
}

/**
 * Lets `read` answer for `JulianDate.now`, which Cesium also calls when a script leaves a time out.
 * @param {(result?: import("cesium").JulianDate) => import("cesium").JulianDate | undefined} read
 */
export function overridePresent(read) {
  wrap(Cesium.JulianDate, "now", (proceed, result) => read(result) ?? proceed());
}

/** Skips a dynamic ellipse of radius 0, where ripples start. Cesium's release does so, but its checks would throw. */
export function hideEmptyEllipses() {
  const updater = untyped(Cesium.EllipseGeometryUpdater).DynamicGeometryUpdater.prototype;
  const isHidden = updater._isHidden;
  updater._isHidden = function (/** @type {unknown[]} */ ...args) {
    return isHidden.apply(this, args) || !(this._options.semiMinorAxis > 0);
  };
}

/**
 * Changes a layer's provider, which is read-only, so that what scripts have set on the base layer still applies.
 * @param {ImageryLayer} layer must be out of its collection
 * @param {import("cesium").ImageryProvider} provider
 */
export function replaceImageryProvider(layer, provider) {
  Object.assign(layer, { _imageryProvider: provider, _imageryCache: {} });
}

/**
 * Makes a collection a plain list. Cesium's own bookkeeping would renumber layers that the globe also holds.
 * @param {import("cesium").ImageryLayerCollection} collection
 * @param {ImageryLayer[]} layers
 * @param {() => void} onChange
 */
export function detachImageryCollection(collection, layers, onChange) {
  Object.assign(collection, { _layers: layers, _update: onChange });
}

// The camera

/**
 * Cesium has an event for the end of a flight, but no way to ask whether one is under way.
 * @param {Camera} camera
 */
export const isFlying = (camera) => Boolean(untyped(camera)._currentFlight);

/**
 * Resets the camera in place and keeps its listeners. Once its position is NaN, all its methods throw.
 * @param {Scene} scene
 */
export function resetCamera(scene) {
  const { _moveStart, _moveEnd, _changed, constrainedAxis, frustum } = untyped(scene.camera);
  const kept = { _moveStart, _moveEnd, _changed, constrainedAxis, frustum };
  Object.assign(scene.camera, new Cesium.Camera(scene), kept);
}

/**
 * The promise of the zoom that is waiting for its target. A layer may cancel only a zoom of its own.
 * @param {Viewer} viewer
 * @returns {Promise<boolean> | undefined}
 */
export const pendingZoom = (viewer) => untyped(viewer.cesiumWidget)._zoomPromise;

/**
 * The bounds of an entity as it is drawn. `Viewer.zoomTo` uses them, but offers them to nobody else.
 * @param {Viewer} viewer
 * @param {Entity} entity
 * @returns {BoundingSphere[]}
 */
export function boundsOfEntity(viewer, entity) {
  const sphere = new Cesium.BoundingSphere();
  const state = untyped(viewer.dataSourceDisplay).getBoundingSphere(entity, true, sphere);
  return state === untyped(Cesium).BoundingSphereState.DONE ? [sphere] : [];
}

/**
 * The bounds of a geometry primitive, on the ground or off it, which has no public ones.
 * @param {any} primitive
 * @returns {(BoundingSphere | import("cesium").OrientedBoundingBox)[]}
 */
export function boundsOfGeometry(primitive) {
  const inner = primitive._primitive;
  return primitive._boundingVolumes ?? primitive._boundingSphereWC ?? (inner ? boundsOfGeometry(inner) : []);
}

// Undoing a script's changes

/**
 * An event's listeners with their scopes. Removing a listener takes both, and a script may have given any scope.
 * @param {import("cesium").Event} event
 * @returns {[() => void, Set<object>][]}
 */
export const listenersOf = (event) => [...untyped(event)._listeners, ...untyped(event)._toAdd];

/**
 * A handler's actions by event type, so that switching one off can be recorded like any other setting.
 * @param {import("cesium").ScreenSpaceEventHandler} handler
 * @returns {object}
 */
export const inputActionsOf = (handler) => untyped(handler)._inputEvents;

/**
 * The material types by name. Cesium offers no way to unregister one, and a revised script may define it anew.
 * @param {typeof import("cesium").Material} Material
 * @returns {Record<string, any>}
 */
export const materialTypes = (Material) => untyped(Material)._materialCache._materials;

/**
 * The post-processing stage of a name, which may be part of a composite. Cesium refuses a second of that name.
 * @param {import("cesium").PostProcessStageCollection} stages
 * @param {string} name
 */
export const stageNamed = (stages, name) => untyped(stages).getStageByName(name);

/**
 * Stops Cesium from destroying clipping planes or polygons when it replaces them, so that they can be set again.
 * @param {{ destroy(): void }} clipping
 */
export function keepClippingReusable(clipping) {
  clipping.destroy = () => void (untyped(clipping)._owner = undefined);
}

// Data sources

/**
 * Takes a displayed data source's primitives out of the Viewer's collections, so that its layer can hold them.
 * Models, tilesets and paths, which Cesium would add straight to the scene, are redirected to join them.
 * @param {Viewer} viewer
 * @param {DataSource} source
 * @returns {{ primitives: object, groundPrimitives: object, visualizers: object[] }}
 */
export function takePrimitivesOf({ dataSourceDisplay, scene }, source) {
  const { _primitives: primitives, _groundPrimitives: groundPrimitives, _visualizers } = untyped(source);
  const display = untyped(dataSourceDisplay);
  for (const [holder, member] of [
    [display._primitives, primitives],
    [display._groundPrimitives, groundPrimitives],
  ]) {
    holder.destroyPrimitives = false;
    holder.remove(member);
    holder.destroyPrimitives = true;
  }
  for (const visualizer of _visualizers) {
    if (visualizer._primitives === scene.primitives) visualizer._primitives = primitives;
    if (visualizer instanceof Cesium.PathVisualizer)
      untyped(visualizer)._scene = Object.create(scene, { primitives: { value: primitives } });
  }
  return { primitives, groundPrimitives, visualizers: _visualizers };
}

/**
 * Catches what a visualizer or a primitive collection throws while it updates, which would end the whole frame.
 * @param {object} updatable
 * @param {(error: unknown) => void} onError
 */
export function guardUpdates(updatable, onError) {
  wrap(updatable, "update", (proceed) => {
    try {
      return proceed();
    } catch (error) {
      onError(error);
      return true;
    }
  });
}

// Drawing. Cesium has no opacity or order for a group of primitives, so layers work on their draw commands.

/** @typedef {{ readonly brand: "DrawCommand" }} Command One of Cesium's draw commands. Only this file looks inside. */

/**
 * Calls `visit` after a collection has queued its draw commands, which are those from `start` on.
 * @param {PrimitiveCollection} collection
 * @param {(commands: Command[], start: number, isPicking: boolean) => void} visit
 */
export function watchCommands(collection, visit) {
  wrap(collection, "update", (proceed, frameState) => {
    const start = frameState.commandList.length;
    proceed();
    visit(frameState.commandList, start, !frameState.passes.render);
  });
}

/**
 * Runs `wrapper` around the step in which a globe reads its imagery layers' settings, when no script can run.
 * @param {(proceed: () => void) => void} wrapper
 */
export function wrapGlobeDrawing(wrapper) {
  wrap(Cesium.Globe.prototype, "render", wrapper);
}

/**
 * Whether a command draws anything, as opposed to computing or clearing.
 * @param {Command} command
 */
export const isDrawing = (command) => command instanceof untyped(Cesium).DrawCommand;

/**
 * Whether a command is plainly opaque, and hides whatever is drawn after it at the same depth.
 * @param {Command} command
 */
export function hidesLaterEquals(command) {
  const { pass, renderState: state } = untyped(command);
  return (
    pass === untyped(Cesium).Pass.OPAQUE &&
    state?.depthMask &&
    state.depthTest.enabled &&
    state.depthTest.func === Cesium.DepthFunction.LESS &&
    !state.blending.enabled &&
    !state.stencilTest.enabled
  );
}

/**
 * Returns a function that gives the faded copy of a draw command. The command itself is never changed.
 * @param {Scene} scene
 * @param {() => number} opacity
 * @returns {(command: Command, coversEquals: boolean) => Command} `coversEquals` is whether the copy shows over
 *   something opaque at the same depth.
 */
export function commandFader(scene, opacity) {
  const { DrawCommand } = untyped(Cesium);
  /** @type {WeakMap<Command, { inputs: unknown[], changes?: object, copy?: any }>} */
  const faded = new WeakMap();
  return (command, coversEquals) => {
    if (!isDrawing(command)) return command;
    const { pass, renderState, shaderProgram, uniformMap } = untyped(command);
    const inputs = [pass, renderState, shaderProgram, uniformMap, coversEquals];
    let entry = faded.get(command);
    if (!entry || entry.inputs.some((input, i) => input !== inputs[i]))
      faded.set(command, (entry = { inputs, changes: fadingOf(scene, command, opacity, coversEquals) }));
    if (!entry.changes) return command;
    // Cloning resets `lastDirtyTime`, and Cesium would then derive the shadow shaders again in each frame.
    const lastDirtyTime = entry.copy?.lastDirtyTime ?? 0;
    entry.copy = DrawCommand.shallowClone(command, entry.copy);
    return Object.assign(entry.copy, entry.changes, { lastDirtyTime });
  };
}

/**
 * The members in which a command's faded copy differs, or undefined if the command draws no colour on screen.
 * @param {Scene} scene
 * @param {any} command
 * @param {() => number} opacity
 * @param {boolean} coversEquals
 */
function fadingOf(scene, { pass, renderState, shaderProgram, uniformMap, framebuffer }, opacity, coversEquals) {
  const { Pass, RenderState } = untyped(Cesium);
  const isOffScreen = framebuffer || pass === Pass.CESIUM_3D_TILE_EDGES || pass === Pass.CESIUM_3D_TILE_PLANAR_FILL_ID;
  if (isOffScreen || !renderState?.colorMask.red) return undefined;
  const state = { ...RenderState.getState(renderState), depthMask: false };
  let statement = "out_FragColor.a *= u_layerOpacity;";
  if (state.blending.enabled) {
    const isPremultiplied = state.blending.functionSourceRgb === Cesium.BlendFunction.ONE;
    if (isPremultiplied && pass !== Pass.TRANSLUCENT) statement = "out_FragColor *= u_layerOpacity;";
  } else if (pass !== Pass.TRANSLUCENT) {
    statement = "out_FragColor.a = u_layerOpacity;";
    state.blending = Cesium.BlendingState.ALPHA_BLEND;
  }
  const isSolid = pass === Pass.OPAQUE || pass === Pass.CESIUM_3D_TILE;
  if (isSolid) state.depthTest.func = Cesium.DepthFunction[coversEquals ? "LESS_OR_EQUAL" : "LESS"];
  return {
    pass: isSolid ? Pass.TRANSLUCENT : pass,
    renderState: RenderState.fromCache(state),
    shaderProgram: shaderEndingWith(scene, shaderProgram, statement),
    uniformMap: Object.create(uniformMap ?? null, { u_layerOpacity: { value: opacity } }),
  };
}

/**
 * A variant of a shader program that runs `statement` last. Cesium caches it, and frees it with the original.
 * @param {Scene} scene
 * @param {any} program
 * @param {string} statement
 */
function shaderEndingWith(scene, program, statement) {
  const { shaderCache } = untyped(scene).context;
  const cached = shaderCache.getDerivedShaderProgram(program, statement);
  if (cached) return cached;
  const { ShaderSource } = untyped(Cesium);
  const fragmentShaderSource = program.fragmentShaderSource.clone();
  fragmentShaderSource.sources = [
    ...fragmentShaderSource.sources.map((/** @type {string} */ text) => ShaderSource.replaceMain(text, "unfaded")),
    // A glow's colour can be far above 1, and would outshine any opacity if it were not clamped first.
    `uniform float u_layerOpacity;
    void main() {
      unfaded();
      #ifndef HDR
      out_FragColor = clamp(out_FragColor, 0.0, 1.0);
      #endif
      ${statement}
    }`,
  ];
  return shaderCache.createDerivedShaderProgram(program, statement, {
    vertexShaderSource: program.vertexShaderSource,
    fragmentShaderSource,
    attributeLocations: program._attributeLocations,
  });
}

// The server's CZML probe

/** Makes Cesium use its approximate inertial frame, as it does in a browser. The precise one needs a download. */
export function approximateInertialFrame() {
  // The cast keeps the access static, so that the probe's bundle need not hold all of Cesium.
  /** @type {any} */ (Cesium).CelestialFrameTransforms.computeIcrfToFixedMatrix = () => undefined;
}

/**
 * The names of the members that a graphic, a material or an entity has been given. Cesium keeps no list of them,
 * but stores each under its name with an underscore.
 * @param {Record<string, unknown>} holder
 */
export function storedNames(holder) {
  const stored = Object.keys(holder).filter((key) => key.startsWith("_") && holder[key] !== undefined);
  return stored.map((key) => key.slice(1));
}
