"""Whether Cesium can use a value where it is put. This is what works, not what TypeScript allows."""

import re

from codegen.script import catalogue
from codegen.script.catalogue import Shape, Slot, Type
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import ANY, BOOLEAN, FUNCTION, NUMBER, OBJECT, STRING, VOID, Value, is_number

#: The names of the places that need a real string. Cesium accepts a number for any other string.
STRICTLY_TEXT = ("text", "font", "iso8601String", "iso8601", "color", "url", "uri", "image")
COLOUR_TEXT = re.compile(r"#|(rgb|hsl)a?\(|[a-z ]+$", re.I)


def accepts(flow: Flow, slot: Slot, value: Value) -> bool:
    """Whether the value fits. The caller must check an array's elements and an object's keys itself."""
    if value.type in (ANY, VOID):
        return True
    if value.type == OBJECT:
        return any(map(_takes_any_object, slot.accepts)) or bool(best_shape(flow, slot, value))
    if slot.name == "windowPosition" and value.type.name == "Cartesian3":
        return False
    if value.type == STRING and "material" in slot.name.lower() and COLOUR_TEXT.match(beginning(flow, value)):
        # Cesium would take a colour's name, given as a material, for the address of an image.
        return False
    return any(_matches(wanted, value, slot) for wanted in slot.accepts)


def best_shape(flow: Flow, slot: Slot, literal: Value) -> Shape | None:
    """The options object, or else the class of plain data, that an object literal stands for."""
    keys, complete = flow.properties(literal.node)
    shapes = [shape for wanted in slot.accepts if (shape := catalogue.shape(wanted.name))]
    bags = [shape for shape in shapes if shape.kind == "options"]
    classes = [s for s in shapes if s.kind == "class" and (not complete or _resembles(set(keys), s))]
    return max(bags or classes, key=lambda shape: sum(map(shape.has, keys)), default=None)


def beginning(flow: Flow, text: Value) -> str:
    """As much of the start of a string as is known."""
    node = text.node
    if isinstance(text.constant, str) or node is None:
        return str(text.constant or "")
    if node.type == "TemplateLiteral" and node.quasis[0].value.cooked:
        return node.quasis[0].value.cooked
    first = node.expressions[0] if node.type == "TemplateLiteral" and node.expressions else node.left
    start = flow.values(first)[0] if first else None
    return beginning(flow, start) if start and start.type == STRING and start.node is not node else ""


def data_fields(shape: Shape) -> set[str]:
    return {
        name
        for name, slot in shape.members.items()
        if not slot.readonly and catalogue.kind(slot.types[0].name) != "function"
    }


def _resembles(keys: set[str], shape: Shape) -> bool:
    if shape.abstract:
        return not shape.members or any(map(shape.has, keys))
    fields = data_fields(shape)
    return bool(keys & fields) and (shape.is_plain or fields <= keys)


def _takes_any_object(wanted: Type) -> bool:
    return wanted in (ANY, BOOLEAN) or wanted.name == "Object"


def _matches(wanted: Type, value: Value, slot: Slot) -> bool:
    actual = value.type
    wanted_kind, actual_kind = catalogue.kind(wanted.name), catalogue.kind(actual.name)
    if wanted == ANY or wanted.name == actual.name:
        return True
    if wanted == NUMBER:
        return is_number(value)
    if wanted == STRING:
        return actual_kind == "enum" or (actual == NUMBER and slot.name not in STRICTLY_TEXT)
    if wanted == BOOLEAN:
        return is_number(value) or not value.certain
    if wanted_kind == "enum":
        return _matches_enum(wanted, value)
    if wanted_kind == "function" or wanted.name in ("Function", "function"):
        return actual == FUNCTION or actual_kind == "function"
    if wanted.name.endswith("Array"):
        return actual.name.endswith("Array")
    wanted_shape, actual_shape = catalogue.shape(wanted.name), catalogue.shape(actual.name)
    return bool(wanted_shape and actual_shape and _stands_in(actual_shape, wanted_shape))


def _matches_enum(wanted: Type, value: Value) -> bool:
    names = catalogue.members(f"typeof {wanted.name}")
    if catalogue.kind(value.type.name) == "enum":
        return value.source is None or value.source.name in names
    if value.type == STRING:
        return value.constant in (None, *(slot.literal for slot in names.values()))
    return value.type == NUMBER


def _stands_in(actual: Shape, wanted: Shape) -> bool:
    if wanted.name == "Packable":
        return actual.has("pack") or actual.name == "NumberConstructor"
    if "page" in (actual.kind, wanted.kind):
        return actual.kind == wanted.kind
    if actual.kind == "static":
        return wanted.abstract and not actual.constructs and not wanted.has("getValue")
    if actual.kind in ("builtin", "function") or wanted.kind == "builtin":
        return False
    if wanted.name in ("PositionProperty", "ConstantProperty"):
        return actual.has("getValue")
    if wanted.abstract or wanted.extended:
        return catalogue.implements(actual, wanted)
    fields = data_fields(actual)
    if wanted.kind == "options":
        shared = fields & wanted.members.keys()
        return wanted.open or len(shared) * 3 >= min(len(fields), len(wanted.members)) * 2 > 0
    needed = data_fields(wanted) if wanted.is_plain else wanted.members
    return bool(needed) and all(map(actual.has, needed))
