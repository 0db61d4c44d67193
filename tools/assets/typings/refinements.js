// Facts about Cesium that its typings state as `any`, or not at all.
// Each entry names a real slot, so the build stops if an upgrade takes one away.
import * as policy from "../../../static/sandbox/policy.js";
import * as runtime from "./runtime.js";

/** @typedef {import("../../../codegen/script/typescript/program.js").Type} Type */
/** @typedef {{ name: string, types: Type[], [fact: string]: any }} Slot */
/** @typedef {Record<string, { kind: string, members: Slot[], [fact: string]: any }>} Shapes */

/** @type {(...types: Type[]) => Type} */
const arrayOf = (...types) => ["Array", types];
const INSTANCES = ["GeometryInstance", arrayOf("GeometryInstance")];
const IMAGE = ["string", "Resource", "HTMLImageElement", "HTMLCanvasElement"];
/** @type {Type[]} */
const BILLBOARD_IMAGE = [...IMAGE, ["Promise", IMAGE]];
const PICKED = ["PickedObject", "Cesium3DTileFeature", "Cesium3DTilePointFeature", "ModelFeature"];

/** @type {Record<string, Type[]>} */
const TYPES = {
  "Camera#flyTo.options/orientation": ["HeadingPitchRollValues", "DirectionUp"],
  "Scene#pick/result": PICKED,
  "Scene#drillPick/result": [arrayOf(...PICKED)],
  "PrimitiveCollection#add/primitive": ["AnyPrimitive"],
  "ClassificationPrimitive#constructor.options/geometryInstances": INSTANCES,
  "GroundPrimitive#constructor.options/geometryInstances": INSTANCES,
  "GroundPolylinePrimitive#constructor.options/geometryInstances": INSTANCES,
  "GeometryInstance#constructor.options/attributes": ["GeometryInstanceAttributes"],
  "ParticleSystem#constructor.options/image": IMAGE,
  "typeof Cesium3DTileStyle/style": ["Cesium3DTileStyle.style"],
  "Cesium3DTileset.ConstructorOptions/pointCloudShading": ["PointCloudShading#constructor.options"],
  "Model.fromGltfAsync.options/pointCloudShading": ["PointCloudShading#constructor.options"],
  "Material#constructor.options/fabric": ["Material.fabric"],
  "SkyBox#constructor.options/sources": ["SkyBox.sources"],
  "CloudCollection#add/options": ["CumulusCloud.options"],
  "PointPrimitiveCollection#add/options": ["PointPrimitive.options"],
  "PolylineCollection#add/options": ["Polyline.options"],
  "PinBuilder#fromMakiIconId/result": [["Promise", ["HTMLCanvasElement"]]],
  "PinBuilder#fromUrl/result": [["Promise", ["HTMLCanvasElement"]]],
  "BillboardGraphics.ConstructorOptions/image": [...BILLBOARD_IMAGE, "Property"],
  "Billboard.ConstructorOptions/image": BILLBOARD_IMAGE,
  "Billboard/image": BILLBOARD_IMAGE,
  "TimeIntervalCollection.fromIso8601DurationArray.options/iso8601Durations": [arrayOf("string")],
  "GeometryInstance#constructor.options/geometry": ["Geometry"],
  "typeof VertexFormat/options": ["VertexFormat"],
  "typeof SampledProperty/type": ["Packable"],
  "typeof SampledProperty/derivativeTypes": ["any"],
  "SampledProperty#addSample/value": ["any"],
  "SampledProperty#addSample/derivatives": ["any"],
  "SampledProperty#addSamples/values": [arrayOf("any")],
  "Entity.ConstructorOptions/position": ["Cartesian3", "Property"],
  "Entity.ConstructorOptions/properties": ["any"],
};

/** What each event passes to its listeners. @type {Record<string, Type[]>} */
const LISTENERS = {
  "Clock/onTick": ["Clock"],
  "Clock/onStop": ["Clock"],
  "Scene/preUpdate": ["Scene", "JulianDate"],
  "Scene/postUpdate": ["Scene", "JulianDate"],
  "Scene/preRender": ["Scene", "JulianDate"],
  "Scene/postRender": ["Scene", "JulianDate"],
  "Camera/changed": ["number"],
  "Globe/tileLoadProgressEvent": ["number"],
  "Viewer/selectedEntityChanged": ["Entity"],
  "Viewer/trackedEntityChanged": ["Entity"],
  "Cesium3DTileset/tileLoad": ["Cesium3DTile"],
  "Cesium3DTileset/tileUnload": ["Cesium3DTile"],
  "Cesium3DTileset/tileVisible": ["Cesium3DTile"],
  "Model/readyEvent": ["Model"],
  "ImageryLayerCollection/layerAdded": ["ImageryLayer", "number"],
  "DataSourceCollection/dataSourceAdded": ["DataSourceCollection", "DataSource"],
};

/** Members that Cesium sets or reads from outside their class. */
const UNDECLARED = {
  Entity: ["kml", "gpx"],
  Appearance: ["uniforms"],
};

/** Our Viewer is made without these. */
const ABSENT_WIDGETS = ["infoBox", "geocoder", "baseLayerPicker", "fullscreenButton", "navigationHelpButton"];

/** The keys without which a graphic is silently not drawn. */
const NEEDED = {
  Box: ["dimensions"],
  Corridor: ["positions", "width"],
  Cylinder: ["length", "topRadius", "bottomRadius"],
  Ellipse: ["semiMajorAxis", "semiMinorAxis"],
  Ellipsoid: ["radii"],
  Plane: ["plane", "dimensions"],
  Polygon: ["hierarchy"],
  Polyline: ["positions"],
  PolylineVolume: ["positions", "shape"],
  Rectangle: ["coordinates"],
  Wall: ["positions"],
};

/** @param {Shapes} shapes */
export function refine(shapes) {
  Object.assign(shapes, extraShapes(shapes));
  for (const [path, types] of Object.entries(TYPES)) find(shapes, path).types = types;
  for (const [path, types] of Object.entries(LISTENERS)) find(shapes, path).listener = types;
  for (const [graphic, keys] of Object.entries(NEEDED)) {
    for (const key of keys) find(shapes, `${graphic}Graphics.ConstructorOptions/${key}`).required = true;
  }
  for (const [name, shape] of Object.entries(shapes)) {
    if (shape.kind === "class")
      followOptions(shape, shapes[`${name}.ConstructorOptions`] ?? shapes[`${name}#constructor.options`]);
  }
  for (const path of ["UniformSpecifier/value", "CustomShader#setUniform/value"])
    find(shapes, path).types.push("Color");
  for (const name of ["Appearance", "Geometry"]) shapes[name].extended = true;
  for (const name of ["PropertyBag", "GeometryAttributes"]) shapes[name].open = true;
  for (const [name, members] of Object.entries(UNDECLARED)) shapes[name].undeclared.push(...members);
  for (const name of ABSENT_WIDGETS) find(shapes, `Viewer/${name}`).types = ["void"];
  shapes.Scene.members.push({ name: "frameState", types: ["FrameState"] });
  shapes.ParticleEmitter.members.push({ name: "emit", types: ["function"] });
  // A style takes the source of an expression and gives back the compiled one.
  for (const member of shapes.Cesium3DTileStyle.members) member.accepts = ["any"];
  shapes.globalThis.members.push(...policy.WEB_GLOBALS.map((name) => ({ name, types: ["any"] })));
  withhold(shapes);
}

/**
 * A field that holds a Property or a graphic wraps whatever the constructor's option of that name takes.
 * @param {Shapes[string]} instance @param {Shapes[string] | undefined} options
 */
function followOptions(instance, options) {
  for (const member of instance.members) {
    if (!member.types.some((type) => /^(Constant|Position|Material)?Property$|Graphics$/.test(String(type))))
      continue;
    const option = options?.members.find(({ name }) => name === member.name);
    if (option?.types.includes("MaterialProperty")) option.types.push(...IMAGE);
    member.accepts = option?.types ?? ["any"];
  }
}

/** The sandbox's own lists, so that the two gates cannot drift apart. @param {Shapes} shapes */
function withhold(shapes) {
  const entries = [
    ...policy.WITHHELD_EXPORTS.map((name) => ["typeof Cesium", name]),
    ...policy.WITHHELD_CONSTRUCTORS.map((name) => [`typeof ${name}`, "constructor"]),
    ...policy.WITHHELD_METHODS.flatMap((method) =>
      [method, `typeof ${method}`].map((path) => path.split(".")),
    ),
  ];
  for (const [owner, name] of entries) if (shapes[owner]) (shapes[owner].withheld ??= []).push(name);
}

/** @param {Shapes} shapes @returns {Shapes} */
function extraShapes(shapes) {
  /** @param {string[]} names @param {Type[]} types */
  const slots = (names, types = ["any"]) => names.map((name) => ({ name, types }));
  /** @param {Slot[]} members */
  const bag = (members) => ({ kind: "options", members });
  /** @param {Shapes[string]} shape */
  const fields = (shape) => shape.members.filter(({ types }) => !String(types).includes("#"));
  const uniforms = Object.entries(runtime.uniforms()).map(([maker, defaults]) => [
    `${maker}.uniforms`,
    bag(
      Object.getOwnPropertyNames(defaults).map((name) => ({
        name,
        types: uniformTypes(maker, defaults[name]),
      })),
    ),
  ]);
  return {
    ...Object.fromEntries(uniforms),
    PickedObject: { kind: "class", members: slots(["id", "primitive", "collection", "content", "detail"]) },
    AnyPrimitive: { kind: "class", abstract: true, members: slots(["update"]) },
    Packable: { kind: "class", abstract: true, members: slots(["pack"]) },
    GeometryInstanceAttributes: { ...bag(slots(["color"], ["ColorGeometryInstanceAttribute"])), open: true },
    "Cesium3DTileStyle.style": bag([
      ...slots(["defines", ...shapes.Cesium3DTileStyle.members.map(({ name }) => name)]),
      ...slots(["color", "show"], ["string", "boolean", "StyleExpression", "Cesium3DTileStyle.conditions"]),
    ]),
    "Cesium3DTileStyle.conditions": bag(
      slots(["conditions", "expression", ...shapes.StyleExpression.members.map(({ name }) => name)]),
    ),
    "Material.fabric": bag(slots(["type", "materials", "uniforms", "components", "source"])),
    "SkyBox.sources": bag(
      slots(
        ["X", "Y", "Z"].flatMap((axis) => [`positive${axis}`, `negative${axis}`]),
        IMAGE,
      ),
    ),
    FrameState: { kind: "class", open: true, members: slots(["creditDisplay"], ["CreditDisplay"]) },
    "PointPrimitive.options": bag(fields(shapes.PointPrimitive)),
    "Polyline.options": bag(fields(shapes.Polyline)),
    "CumulusCloud.options": bag([...fields(shapes.CumulusCloud), ...slots(["cloudType"])]),
  };
}

/**
 * A material's uniform takes the kind of value that it defaults to. A stage's may also be a function.
 * @param {string} maker @param {unknown} value
 * @returns {Type[]}
 */
function uniformTypes(maker, value) {
  const callback = maker.startsWith("Material.") ? [] : ["function"];
  if (value instanceof runtime.lookUp("Color")) return ["Color", "Cartesian4", ...callback];
  return typeof value === "number" ? ["number", ...callback] : ["any"];
}

/**
 * "Shape/name" is a member, a parameter or the result.
 * @param {Shapes} shapes @param {string} path @returns {Slot}
 */
function find(shapes, path) {
  const [owner, name] = path.split("/");
  const { members = [], calls = [], constructs = [] } = shapes[owner] ?? {};
  const [signature] = [...calls, ...constructs];
  const found = (signature ? [...signature.parameters, signature.result] : members).find(
    (/** @type {Slot} */ slot) => slot.name === name,
  );
  if (!found) throw new Error(`Cesium's typings no longer have ${path}.`);
  return found;
}
