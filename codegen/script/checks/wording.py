"""How messages name the places and values that they are about."""

from collections.abc import Iterable

from codegen.script import catalogue
from codegen.script.catalogue import Slot, title
from codegen.script.checks import hints
from codegen.script.flow.value import Value
from codegen.script.syntax import CALLS, Node, Script

POSITION = "Use `Cesium.Cartesian3.fromDegrees(longitude, latitude, height)`."
READ_IT = "Read it with `.getValue(viewer.clock.currentTime)`."
#: Hints on converting a value, by the type that was given and the type that is wanted.
CONVERSIONS = {
    ("string", "Color"): "Use `Cesium.Color.fromCssColorString(text)`.",
    ("string", "number"): "Convert it with `Number(text)`.",
    ("string", "JulianDate"): "Use `Cesium.JulianDate.fromIso8601(text)`.",
    ("string", "Date"): "Use `new Date(text)`, or `Cesium.JulianDate.fromIso8601(text)`.",
    ("string", "Entity"): "Use `viewer.entities.getById(id)`.",
    ("number", "string"): "Convert it with `String(number)`.",
    ("object", "Cartesian3"): POSITION,
    ("object", "Cesium3DTileStyle"): "Wrap it: `new Cesium.Cesium3DTileStyle({ ... })`.",
    ("function", "Property"): "Wrap it: `new Cesium.CallbackProperty(callback, false)`.",
    ("function", "Event"): "Use `.addEventListener(listener)`.",
    ("Array", "Cartesian3"): POSITION,
    ("Array", "number"): "Flatten the list with `.flat()`.",
    ("Array", "PolygonHierarchy"): "Use `new Cesium.PolygonHierarchy(positions)`.",
    ("Date", "JulianDate"): "Use `Cesium.JulianDate.fromDate(date)`.",
    ("Cartographic", "Cartesian3"): "Use `Cesium.Cartographic.toCartesian(cartographic)`.",
    ("Cartesian3", "Cartographic"): "Use `Cesium.Cartographic.fromCartesian(position)`.",
    ("Cartesian3", "Entity"): "For a position, use `viewer.camera.flyTo({ destination })`.",
    ("Cartesian3", "Matrix4"): "Use `Cesium.Transforms.eastNorthUpToFixedFrame(position)`.",
    ("CallbackProperty", "MaterialProperty"): "Wrap it: `new Cesium.ColorMaterialProperty(property)`.",
    ("Material", "MaterialProperty"): "An entity takes a class such as `PolylineGlowMaterialProperty`.",
    ("Color", "Material"): 'Use `Cesium.Material.fromType("Color", { color })`.',
    ("Color", "ColorGeometryInstanceAttribute"): "Use `Cesium.ColorGeometryInstanceAttribute.fromColor`.",
    ("PositionProperty", "Cartesian3"): READ_IT,
    ("Property", "number"): READ_IT,
    ("HeadingPitchRoll", "Quaternion"): "Use `Cesium.Transforms.headingPitchRollQuaternion(position, hpr)`.",
    ("TimeInterval", "TimeIntervalCollection"): "Wrap it: `new Cesium.TimeIntervalCollection([interval])`.",
    ("Terrain", "TerrainProvider"): "Use `viewer.scene.setTerrain(terrain)`.",
}


def place(script: Script, at: Node, slot: Slot) -> str:
    """Names the place that a value is given to, in the script's own spelling where there is one."""
    name, parent = slot.name.removesuffix("[]"), at.parent
    if parent.type == "AssignmentExpression":
        return script.quote(parent.left)
    is_parameter = parent.type in CALLS and catalogue.kind(slot.owner) in ("function", "static")
    return f"`{name}` of {script.quote(parent.callee) if is_parameter else title(slot.owner)}"


def mismatch(script: Script, at: Node, value: Value, slot: Slot) -> str:
    usual = (one for one in slot.accepts if one.name != "Promise" and catalogue.kind(one.name) != "page")
    wanted = " or ".join(dict.fromkeys(_type_name(str(one)) for one in usual))
    is_elsewhere = value.node and value.node is not at and value.node.type != "Identifier"
    origin = f" ({script.quote(value.node)})" if is_elsewhere else ""
    verb, each = ("holds", "a list of ") if slot.name.endswith("[]") else ("is", "")
    given = f"{script.quote(at)} {verb} {described(value)}{origin}"
    return f"{place(script, at, slot)} takes {each}{wanted or 'a canvas'}, but {given}."


def described(value: Value) -> str:
    name = value.type.name
    if name.startswith("typeof "):
        return f"{title(name)} itself"
    name = (
        "function" if catalogue.kind(name) == "function" else name.replace("Array", "array", name == "Array")
    )
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def conversion(value: Value, slot: Slot) -> str:
    if (value.type.name, slot.accepts[0].name) == ("number", "Cartesian3") and slot.name.endswith("[]"):
        return "Use `Cesium.Cartesian3.fromDegreesArray(numbers)`."
    for wanted in slot.accepts:
        if known := CONVERSIONS.get((value.type.name, wanted.name)):
            return known
        if catalogue.kind(wanted.name) == "enum":
            return hints.listing(f"Use one of Cesium.{wanted}", catalogue.members(f"typeof {wanted}"))
    if catalogue.kind(slot.owner) in ("function", "static"):
        return f"It is {hints.signature(slot.owner)}."
    ways = (hints.signature(name) for one in slot.accepts for name in (one.name, f"typeof {one.name}"))
    return next((f"Use {way}." for way in ways if way and "Property(" not in way), "Give it that type.")


def either(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)


def _type_name(name: str) -> str:
    if name == "AnyPrimitive":
        return "a primitive"
    return {"options": "an options object", "function": "a function"}.get(catalogue.kind(name), name)
