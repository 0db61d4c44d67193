// Moving the camera for the page, and bringing a layer's content into view.
import { boundsOfEntity, boundsOfGeometry, resetCamera } from "../../cesium-internals.js";
import { membersOf, sample } from "../../scene/collections.js";
import { wake } from "./render-loop.js";
import { camera, clock, scene, viewer } from "./viewer.js";

const { BoundingSphere, Cartesian3, HeadingPitchRange, JulianDate, Matrix4 } = Cesium;
const { toRadians } = Cesium.Math;
const EARTH_RADIUS = Cesium.Ellipsoid.WGS84.maximumRadius;
/** The camera's distance from a lone point, in metres. From closer, the bundled map shows only one colour. */
const POINT_RANGE = 400_000;
const TRACK_SAMPLES = 48;

/**
 * A place to fly to, in degrees and metres.
 * @typedef {object} Destination
 * @property {number} longitude
 * @property {number} latitude
 * @property {number | null} [height]
 * @property {number[] | null} [rectangle] west, south, east, north
 * @property {number | null} [range]
 * @property {number | null} [heading]
 * @property {number | null} [pitch]
 * @typedef {import("cesium").BoundingSphere} Sphere
 */

const flightSeconds = () => (matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 1.2);

/** Resets the camera if a script has made its position or direction invalid, and returns whether it had to. */
export function mendCamera() {
  const pose = [camera.position, camera.direction, camera.up, camera.right];
  const isSound = (/** @type {import("cesium").Cartesian3} */ vector) =>
    vector && Number.isFinite(vector.x + vector.y + vector.z);
  if (pose.every(isSound) && Matrix4.toArray(camera.transform).every(Number.isFinite)) return false;
  resetCamera(scene);
  return true;
}

export function releaseCamera() {
  mendCamera();
  viewer.trackedEntity = undefined;
  camera.cancelFlight();
  camera.lookAtTransform(Matrix4.IDENTITY);
  wake();
}

/** Remembers where the camera is, and returns a function that puts it back. */
export function bookmark() {
  const { longitude, latitude, height } = camera.positionCartographic;
  const destination = Cartesian3.fromRadians(longitude, latitude, height);
  const orientation = { heading: camera.heading, pitch: camera.pitch, roll: camera.roll };
  return () => {
    releaseCamera();
    camera.setView({ destination, orientation });
  };
}

/** @param {Destination} destination */
export function flyTo({ longitude, latitude, height, rectangle, range, heading, pitch }) {
  releaseCamera();
  const duration = flightSeconds();
  const area = rectangle && Cesium.Rectangle.fromDegrees(...rectangle);
  if (area && range == null && heading == null && pitch == null)
    return camera.flyTo({ destination: area, duration });
  const sphere = area
    ? BoundingSphere.fromRectangle3D(area)
    : new BoundingSphere(Cartesian3.fromDegrees(longitude, latitude, height ?? 0));
  const offset = new HeadingPitchRange(
    toRadians(heading ?? 0),
    toRadians(pitch ?? -90),
    range ?? (area ? 0 : POINT_RANGE),
  );
  camera.flyToBoundingSphere(sphere, { offset, duration });
}

/**
 * Spheres around an entity as it is drawn now and, if it moves, around samples of its track.
 * @param {import("cesium").Entity} entity
 * @returns {Sphere[]}
 */
function spheresOf(entity) {
  const spheres = boundsOfEntity(viewer, entity);
  const { position } = entity;
  const steps =
    position?.isConstant || position instanceof Cesium.CallbackPositionProperty ? 0 : TRACK_SAMPLES;
  const seconds = JulianDate.secondsDifference(clock.stopTime, clock.startTime);
  for (let i = 0; position && !(position instanceof Cesium.CallbackProperty) && i <= steps; i++) {
    const time = i
      ? JulianDate.addSeconds(clock.startTime, (seconds * (i - 0.5)) / steps, new JulianDate())
      : clock.currentTime;
    const point = position.getValue(time);
    if (point) spheres.push(new BoundingSphere(point));
  }
  return spheres;
}

/**
 * @param {any} primitive
 * @returns {Sphere[]}
 */
function spheresOfPrimitive(primitive) {
  if (typeof primitive.get === "function") {
    const spheres = sample(membersOf(primitive)).flatMap(spheresOfPrimitive);
    return primitive.modelMatrix
      ? spheres.map((sphere) => BoundingSphere.transform(sphere, primitive.modelMatrix))
      : spheres;
  }
  if (primitive.position instanceof Cartesian3) return [new BoundingSphere(primitive.position)];
  if (primitive.positions?.length) return [BoundingSphere.fromPoints(primitive.positions)];
  if (primitive.ready !== false && primitive.boundingSphere) return [primitive.boundingSphere];
  const spheres = boundsOfGeometry(primitive).map(toSphere);
  if (spheres.length) return spheres;
  return primitive.modelMatrix
    ? [new BoundingSphere(Matrix4.getTranslation(primitive.modelMatrix, new Cartesian3()), 100)]
    : [];
}

/** @param {any} volume */
function toSphere(volume) {
  return volume.halfAxes ? BoundingSphere.fromOrientedBoundingBox(volume) : volume;
}

/**
 * Flies to where all of the content can be seen.
 * @param {{ entities: import("cesium").Entity[], primitives: unknown[], rectangles: import("cesium").Rectangle[] }} content
 */
export function bringIntoView({ entities, primitives, rectangles }) {
  const property = (/** @type {import("cesium").Entity} */ entity, /** @type {string} */ name) =>
    entity.properties?.[name]?.getValue?.(clock.currentTime);
  // Computed outlines mark their far-off parts, and computed orbits the place that they pass over.
  const central = entities.filter((entity) => property(entity, "outlying") !== true);
  const chosen = sample(central.length ? central : entities);
  const spheres = [
    ...chosen.flatMap(spheresOf),
    ...primitives.flatMap(spheresOfPrimitive),
    ...rectangles.map((rectangle) => BoundingSphere.fromRectangle3D(rectangle)),
  ].filter(({ center, radius }) => Cartesian3.magnitude(center) + radius > EARTH_RADIUS / 2);
  if (!spheres.length) return;
  const over = chosen.map((entity) => property(entity, "over")).find((value) => value instanceof Cartesian3);
  look(BoundingSphere.fromBoundingSpheres(spheres), over);
}

/**
 * @param {Sphere} sphere
 * @param {import("cesium").Cartesian3} [over]
 */
function look(sphere, over) {
  releaseCamera();
  const { fovy = 1, aspectRatio = 1 } = /** @type {import("cesium").PerspectiveFrustum} */ (camera.frustum);
  const halfAngle = Math.atan(Math.tan(fovy / 2) * Math.min(1, aspectRatio));
  const rangeFor = (/** @type {number} */ radius) => (1.15 * radius) / Math.sin(halfAngle);
  const duration = flightSeconds();
  const fromCentre = Cartesian3.magnitude(sphere.center);
  if (sphere.radius < EARTH_RADIUS * 0.7) {
    // Small things are seen at a slant, so that their height shows.
    const pitch = sphere.radius > 1 && sphere.radius < 50_000 ? -45 : -90;
    const range = sphere.radius > 1 ? rangeFor(Math.max(sphere.radius, 30)) : POINT_RANGE;
    return camera.flyToBoundingSphere(sphere, {
      offset: new HeadingPitchRange(0, toRadians(pitch), range),
      duration,
    });
  }
  const towards = over ?? (fromCentre > EARTH_RADIUS / 5 ? sphere.center : camera.positionWC);
  const { longitude, latitude } = scene.ellipsoid.cartesianToCartographic(towards);
  const distance = rangeFor(Math.max(EARTH_RADIUS, sphere.radius, (fromCentre + sphere.radius) * 0.8));
  camera.flyTo({
    destination: Cartesian3.fromRadians(longitude, latitude, distance - EARTH_RADIUS),
    duration,
  });
}
