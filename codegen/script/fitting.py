"""Fits values to the places that they are given to, down through option objects, arrays and callbacks."""

from dataclasses import replace

from codegen.script import catalogue, hints, rules
from codegen.script.catalogue import Shape, Signature, Slot, Type, title
from codegen.script.findings import Findings
from codegen.script.flow import Flow
from codegen.script.matching import accepts, best_shape, data_fields
from codegen.script.quantities import Quantities
from codegen.script.syntax import FUNCTIONS, Node
from codegen.script.tags import Tags, graphic_keys
from codegen.script.texts import check_text
from codegen.script.value import (
    FUNCTION,
    OBJECT,
    STRING,
    VOID,
    Value,
    Values,
    constant,
    elements,
    only,
    present,
)

CALLBACK_PROPERTIES = ("CallbackProperty", "CallbackPositionProperty")
CONVERSIONS = {
    ("string", "Color"): "Use `Cesium.Color.fromCssColorString(text)`.",
    ("string", "number"): "Convert it with `Number(text)`.",
    ("number", "string"): "Convert it with `String(number)`.",
    ("string", "JulianDate"): "Use `Cesium.JulianDate.fromIso8601(text)`.",
    ("string", "Date"): "Use `new Date(text)`, or `Cesium.JulianDate.fromIso8601(text)`.",
    ("Date", "JulianDate"): "Use `Cesium.JulianDate.fromDate(date)`.",
    ("Cartographic", "Cartesian3"): "Use `Cesium.Cartographic.toCartesian(cartographic)`.",
    ("Cartesian3", "Cartographic"): "Use `Cesium.Cartographic.fromCartesian(position)`.",
    ("Array", "Cartesian3"): "Use `Cesium.Cartesian3.fromDegrees(longitude, latitude, height)`.",
    ("object", "Cartesian3"): "Use `Cesium.Cartesian3.fromDegrees(longitude, latitude, height)`.",
    ("number", "Cartesian3"): "Use `Cesium.Cartesian3.fromDegreesArray(numbers)`.",
    ("Array", "number"): "Flatten the list with `.flat()`.",
    ("Array", "PolygonHierarchy"): "Use `new Cesium.PolygonHierarchy(positions)`.",
    ("function", "Property"): "Wrap it: `new Cesium.CallbackProperty(callback, false)`.",
    (
        "CallbackProperty",
        "MaterialProperty",
    ): "Wrap it: `new Cesium.ColorMaterialProperty(callbackProperty)`.",
    ("Color", "Material"): 'Use `Cesium.Material.fromType("Color", { color })`.',
    (
        "Color",
        "ColorGeometryInstanceAttribute",
    ): "Use `Cesium.ColorGeometryInstanceAttribute.fromColor(color)`.",
    ("PositionProperty", "Cartesian3"): "Read it with `.getValue(viewer.clock.currentTime)`.",
    ("Property", "number"): "Read it with `.getValue(viewer.clock.currentTime)`.",
    ("HeadingPitchRoll", "Quaternion"): "Use `Cesium.Transforms.headingPitchRollQuaternion(position, hpr)`.",
}


class Fitter:
    def __init__(self, flow: Flow, findings: Findings) -> None:
        self._flow = flow
        self._findings = findings
        self._tags = Tags(flow)
        self._quantities = Quantities(flow, findings)
        self._seen: set[tuple[object, ...]] = set()
        #: Each string that reaches the API, with where it is given and to what.
        self.texts: list[tuple[Node, Value, Slot]] = []

    def fit_arguments(self, call: Node, arguments: list[tuple[Node, Values]], signature: Signature) -> None:
        given = {}
        for (node, values), slot in zip(arguments, signature.parameters, strict=False):
            if slot.rest:
                break
            self.fit(node, values, self._for_material(slot, given.get("type", (None, ()))[1]))
            given[slot.name] = node, values
        self._quantities.check_together(signature.result.owner, given)

    def fit(self, at: Node, values: Values, slot: Slot) -> None:
        if (
            slot.required
            and not present(values)
            and not self._flow.usage.is_guarded(at, self._flow.script.root)
        ):
            message = f"{self._flow.script.quote(at)} is undefined, but {_place(slot)} needs a value."
            self._findings.add(rules.MISSING_ARGUMENT, at, message, signature=hints.signature(slot.owner))
        values = present(values)
        wrong = [value for value in values if not accepts(self._flow, slot, value)]
        if culprit := next((value for value in wrong if value.certain or len(wrong) == len(values)), None):
            self._report(at, culprit, slot)
            return
        for value in values:
            if value not in wrong and (value.certain or len(values) == 1 or value.type == OBJECT):
                self._go_into(at, value, slot)

    def report_promise(
        self, at: Node, promise: Value, trouble: str = "is used as if it were its result"
    ) -> None:
        origin = self._flow.script.quote(promise.node.callee or promise.node) if promise.node else "This"
        message = f"{origin} gives a promise, which {trouble}."
        self._findings.add(rules.MISSING_AWAIT, at, message, f"Put `await` before {origin}.")

    def _go_into(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type == OBJECT:
            if (shape := best_shape(self._flow, slot, value)) and self._is_new(value.node, shape):
                self._fit_literal(value, shape)
        elif value.type.name == "Array":
            self._fit_array(at, value, slot)
        elif value.type.name in (*CALLBACK_PROPERTIES, "ConstantProperty"):
            self._fit_property(value, slot)
        elif value.type == STRING:
            self.texts.append((at, value, slot))
            check_text(at, value, slot, self._findings)
        else:
            self._quantities.check(at, value, slot)

    def _fit_array(self, at: Node, value: Value, slot: Slot) -> None:
        wanted = tuple(one for array in slot.accepts if array.name == "Array" for one in array.of)
        if wanted and self._is_new(value.items or (at, value.type), slot.owner, slot.name, wanted):
            self.fit(
                at, elements((value,)), replace(slot, accepts=wanted, required=False, name=f"{slot.name}[]")
            )
            self._quantities.check_list(at, value, slot)

    def _fit_property(self, value: Value, slot: Slot) -> None:
        """What a Property gives is used as it is, without the conversions that a plain value gets."""
        plain = tuple(
            one for one in slot.accepts if "Property" not in one.name and one.name not in ("Resource",)
        )
        if slot.name == "hierarchy":
            plain = (Type("PolygonHierarchy"),)
        if not (plain and value.node and value.node.type == "NewExpression" and value.node.arguments):
            return
        at = value.node.arguments[0]
        given = self._flow.values(at)
        if value.type.name in CALLBACK_PROPERTIES:
            callback = only(given)
            if not callback or callback.type != FUNCTION or callback.node.type not in FUNCTIONS:
                return
            given = self._flow.results(callback.node)
        if self._is_new(value.node, slot.owner, slot.name):
            self.fit(at, given, replace(slot, accepts=plain, required=False))

    def _fit_literal(self, literal: Value, shape: Shape) -> None:
        entries, complete = self._flow.properties(literal.node)
        given = {name: (entry.value, self._flow.field(entry)) for name, entry in entries.items()}
        if shape.abstract:
            return
        unknown = [name for name in entries if not shape.has(name) and not shape.open]
        for name, (node, values) in given.items():
            if name in shape.members:
                slot = self._for_material(shape.members[name], given.get("type", (None, ()))[1])
                self.fit(node, values, replace(slot, required=False))
        for name in unknown:
            self._report_key(entries[name], name, literal.node, shape, given[name][1])
        self._quantities.check_together(shape.name, given)
        later = self._flow.usage.written
        missing = [
            s.name
            for s in shape.members.values()
            if s.required and s.name not in entries and s.name not in later
        ]
        if missing and complete and not unknown:
            message = f"{title(shape.name)} is not given {' or '.join(f'`{name}`' for name in missing)}."
            self._findings.add(
                rules.MISSING_ARGUMENT, literal.node, message, signature=hints.signature(shape.name)
            )

    def _for_material(self, slot: Slot, material_type: Values) -> Slot:
        """A built-in material's uniforms depend on its type."""
        uniforms = f"Material.{constant(material_type)}.uniforms"
        is_uniforms = (
            slot.name == "uniforms" and slot.owner.startswith("Material.") and catalogue.shape(uniforms)
        )
        return replace(slot, accepts=(Type(uniforms),)) if is_uniforms else slot

    def _report_key(self, entry: Node, name: str, literal: Node, shape: Shape, values: Values) -> None:
        is_inline = (
            literal.parent.type in ("Property", "CallExpression", "NewExpression") and entry.parent is literal
        )
        if self._tags.is_read_from(name, entry.parent):
            return
        if shape.kind == "class" and data_fields(shape) <= set(self._flow.properties(literal)[0]):
            return
        doubt = self._tags.doubt(name, shape, values) if title(shape.name) == "Entity" else "mistake"
        # One object spread into several graphics may well hold keys for each.
        is_shared = not is_inline and entry.parent is not literal and name in graphic_keys()
        if doubt != "tag":
            note = hints.removal(name, [shape])
            self._findings.add(
                rules.REMOVED_API if note else rules.UNKNOWN_OPTION,
                entry,
                f"{title(shape.name)} has no option `{name}`, and would ignore it.",
                note or hints.for_option(name, shape).strip(),
                sure=doubt == "mistake" and not is_shared,
                signature=hints.signature(shape.name),
            )

    def _report(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type.name == "Promise":
            self.report_promise(at, value, f"{_place(slot)} does not take")
            return
        quote = self._flow.script.quote
        wanted = " or ".join(str(one) for one in slot.accepts if one != VOID).replace(
            "AnyPrimitive", "a primitive"
        )
        origin = (
            f" (from {quote(value.node)})"
            if value.node and value.node is not at and value.node.type != "Identifier"
            else ""
        )
        is_class = value.type.name.startswith("typeof ") and catalogue.variants(value.type.name)[0].constructs
        found = (
            f"the class {title(value.type.name)} itself"
            if is_class
            else "an array"
            if value.type.name == "Array"
            else f"of type {value.type}"
        )
        message = f"{_place(slot)} takes {wanted}, but {quote(at)}{origin} {'holds a value' if slot.name.endswith('[]') else 'is'} {found}."
        signature = hints.signature(slot.owner)
        if is_class:
            self._findings.add(
                rules.MISSING_NEW, at, message, f"Write `new Cesium.{title(value.type.name)}(...)`."
            )
        else:
            self._findings.add(
                rules.WRONG_ARGUMENT, at, message, _conversion(value, slot, signature), signature=signature
            )

    def _is_new(self, *key: object) -> bool:
        return key not in self._seen and not self._seen.add(key)  # type: ignore[func-returns-value]


def _place(slot: Slot) -> str:
    return f"`{slot.name.removesuffix('[]')}` of {title(slot.owner)}"


def _conversion(value: Value, slot: Slot, signature: str) -> str:
    for wanted in slot.accepts:
        if known := CONVERSIONS.get((value.type.name, wanted.name)):
            return known
        if catalogue.kind(wanted.name) == "enum":
            return f"Use `Cesium.{wanted}.` and one of: {', '.join(catalogue.members(f'typeof {wanted}'))}."
    return f"It is {signature}." if catalogue.kind(slot.owner) in ("function", "static") else ""
