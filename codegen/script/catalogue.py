"""The API that scripts can reach, as the build read it from Cesium's typings, code and change log."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from codegen.constants import VENDOR

WRAPPERS = {"string": "String", "number": "Number", "boolean": "Boolean"}


class Type(NamedTuple):
    """A primitive ("any", "void", "number", "string", "boolean", "function", "object"), or a shape's name."""

    name: str
    #: What an Array holds or a Promise gives.
    of: tuple["Type", ...] = ()

    def __str__(self) -> str:
        inner = " | ".join(map(str, self.of))
        if self.name == "Array":
            return f"({inner})[]" if len(self.of) > 1 else f"{inner}[]"
        return f"Promise<{inner}>" if self.name == "Promise" else self.name


def read_types(types: Iterable[Any]) -> tuple[Type, ...]:
    return tuple(Type(one) if isinstance(one, str) else Type(one[0], read_types(one[1])) for one in types)


@dataclass(frozen=True, eq=False)
class Slot:
    """Somewhere a value goes or comes from: a member, an option, a parameter or a result."""

    owner: str
    name: str
    types: tuple[Type, ...]
    #: What may be assigned, which for a Property is more than what is read back.
    accepts: tuple[Type, ...]
    #: For an event, the type of each argument that its listeners get.
    listener: tuple[Type, ...] = ()
    doc: str = ""
    required: bool = False
    readonly: bool = False
    rest: bool = False
    frozen: bool = False
    #: The URL that Cesium uses when this one is left out.
    fallback: str = ""
    #: The value of a member of an enum of strings.
    literal: str | None = None
    bounds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Slot, ...]
    result: Slot
    text: str


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    #: class (an instance), static (a class, enum or namespace), function, options, page or builtin.
    kind: str
    members: dict[str, Slot]
    #: Members that exist at run time but not in the typings.
    undeclared: frozenset[str] = frozenset()
    calls: tuple[Signature, ...] = ()
    constructs: tuple[Signature, ...] = ()
    #: Members, or "constructor", that the sandbox keeps from scripts.
    withheld: tuple[str, ...] = ()
    open: bool = False
    #: What each key holds, if keys are free.
    index: Slot | None = None
    abstract: bool = False
    #: Whether other classes are accepted in its place, although it is not abstract.
    extended: bool = False
    newable: bool = False
    #: What to call in place of the constructor.
    factory: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether the class keeps no private state, so that an object with the same fields does as well."""
        return not any(name.startswith("_") for name in self.undeclared)

    def has(self, name: str) -> bool:
        return name in self.members or name in self.undeclared


@cache
def shape(name: str) -> Shape | None:
    raw = _catalogue()["shapes"].get(name := WRAPPERS.get(name, name))
    if raw is None:
        return None
    fields = {
        "members": {member["name"]: _slot(name, member) for member in raw["members"]},
        "undeclared": frozenset(raw.get("undeclared", ())),
        "withheld": tuple(raw.get("withheld", ())),
        "index": _slot(name, raw["index"]) if "index" in raw else None,
        "calls": tuple(_signature(name, call) for call in raw.get("calls", ())),
        "constructs": tuple(_signature(name, call) for call in raw.get("constructs", ())),
    }
    return Shape(name, **(raw | fields))


def kind(name: str) -> str:
    found = shape(name)
    return found.kind if found else "enum" if shape(f"typeof {name}") else ""


def members(name: str) -> dict[str, Slot]:
    found = shape(name)
    return found.members if found else {}


def names(of_kind: str) -> Iterator[str]:
    return (name for name, raw in _catalogue()["shapes"].items() if raw["kind"] == of_kind)


@cache
def variants(name: str) -> tuple[Shape, ...]:
    """The shapes that a value declared as `name` may really have."""
    base = shape(name)
    if base is None or not (base.abstract or base.extended):
        return (base,) if base else ()
    others = filter(None, map(shape, names("class")))
    return base, *(other for other in others if other is not base and implements(other, base))


def implements(actual: Shape, interface: Shape) -> bool:
    """Whether a class fits an interface. Cesium declares no such link, so this goes by name or members."""
    has_its_members = bool(interface.members) and all(map(actual.has, interface.members))
    return actual.name.endswith(interface.name) or has_its_members


def removal(*spellings: str) -> str:
    """What the change log says under the first of these names that it knows."""
    return next(filter(None, map(_catalogue()["removals"].get, spellings)), "")


def title(name: str) -> str:
    """A shape's name as people write it: "Camera.flyTo" for "Camera#flyTo.options"."""
    for ending in (".ConstructorOptions", ".options", "#constructor"):
        name = name.removesuffix(ending)
    return name.removeprefix("typeof ").replace("#", ".")


@cache
def _catalogue() -> dict[str, Any]:
    return json.loads((VENDOR / "catalogue.json").read_bytes())


def _slot(owner: str, raw: dict[str, Any]) -> Slot:
    fields: dict[str, Any] = {
        "types": read_types(raw["types"]),
        "accepts": read_types(raw.get("accepts", raw["types"])),
        "listener": read_types(raw.get("listener", ())),
    }
    return Slot(owner, **(raw | fields))


def _signature(owner: str, raw: dict[str, Any]) -> Signature:
    parameters = tuple(_slot(owner, parameter) for parameter in raw["parameters"])
    return Signature(parameters, _slot(owner, raw["result"]), raw["text"])
