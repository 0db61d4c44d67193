"""What an expression may hold, and the operations on that which need no knowledge of the script."""

import math
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from codegen.script import catalogue
from codegen.script.catalogue import Slot, Type
from codegen.script.syntax import Node

MAX_VALUES = 400
MAX_ITEMS = 20_000
MAX_TEXT = 4000
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "**": math.pow,
}
BITWISE = ("|", "&", "^", "<<", ">>", ">>>")


class Value(NamedTuple):
    type: Type
    #: The expression that made it.
    node: Node = None
    constant: float | str | bool | None = None
    #: The member or result of the API that it came from.
    source: Slot | None = None
    #: For an array whose length is known, what each element may be.
    items: "Items | None" = None
    #: It does arrive here, at least once. Otherwise it only might.
    certain: bool = True


Values = tuple[Value, ...]


class Items(tuple[Values, ...]):
    """Compared by identity: nested arrays share parts, and walking them all could take exponential time."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


ANY, VOID, NUMBER, STRING, BOOLEAN = map(Type, ("any", "void", "number", "string", "boolean"))
OBJECT, FUNCTION, ARRAY = Type("object"), Type("function"), Type("Array", (ANY,))
UNKNOWN: Values = (Value(ANY, certain=False),)


def typed(types: tuple[Type, ...], node: Node = None, source: Slot | None = None) -> Values:
    return tuple(Value(one, node, source=source, certain=len(types) == 1) for one in types)


def union(groups: Iterable[Values]) -> Values:
    values = tuple(dict.fromkeys(value for group in groups for value in group))
    if len(values) > MAX_VALUES:
        return tuple(Value(one, certain=False) for one in dict.fromkeys(value.type for value in values))
    return values or UNKNOWN


def loosen(values: Values) -> Values:
    return tuple(value._replace(certain=False) for value in values)


def vague(values: Values) -> Values:
    """The same types, with nothing known of their contents."""
    return union(
        [tuple(v._replace(constant=None, items=None) if v.constant is not None else v for v in values)]
    )


def present(values: Values) -> Values:
    return tuple(value for value in values if value.type != VOID)


def is_unknown(values: Values) -> bool:
    return all(value.type == ANY for value in values)


def is_number(value: Value) -> bool:
    return value.type == NUMBER or catalogue.kind(value.type.name) == "enum"


def only(values: Values) -> Value | None:
    return values[0] if len(values) == 1 else None


def constant(values: Values) -> float | str | bool | None:
    return values[0].constant if len(values) == 1 else None


def array(node: Node, items: list[Values] | None) -> Values:
    known = items is not None and len(items) <= MAX_ITEMS
    return (Value(ARRAY, node, items=Items(items or ()) if known else None),)


def elements(values: Values) -> Values:
    """What a loop over these meets."""

    def of(value: Value) -> Values:
        if value.items:
            return _as_sure_as(value, union(value.items))
        if value.type.name == "Array":
            return _as_sure_as(value, typed(value.type.of, value.node))
        return UNKNOWN

    return union(map(of, present(values)))


def item(values: Values, indexes: Values) -> Values:
    def of(value: Value) -> Values:
        positions = [index.constant for index in indexes]
        if not value.items:
            return elements((value,))
        if not all(isinstance(position, float) for position in positions):
            return loosen(elements((value,)))
        found = union(value.items[int(at)] for at in positions if 0 <= at < len(value.items))  # type: ignore[arg-type,operator]
        return _as_sure_as(value, found) if all(index.certain for index in indexes) else loosen(found)

    return union(map(of, present(values)))


def awaited(values: Values) -> Values:
    return union(
        _as_sure_as(value, typed(value.type.of, value.node)) if value.type.name == "Promise" else (value,)
        for value in values
    )


def operate(node: Node, symbol: str, left: Values, right: Values) -> Values:
    """A binary operation. Two sides that both vary may do so in step, so their pairs are not tried."""
    kinds = {value.type for value in left + right}
    if symbol in BITWISE:
        return (Value(NUMBER, node),)
    if symbol not in ARITHMETIC:
        return (Value(BOOLEAN, node),)
    if symbol == "+" and any(all(value.type == STRING for value in side) for side in (left, right)):
        result = STRING
    elif symbol == "+" and kinds != {NUMBER}:
        return UNKNOWN
    else:
        result = NUMBER
    if len(left) > 1 and len(right) > 1:
        return (Value(result, node),)
    return union(
        (Value(result, node, _fold(symbol, a.constant, b.constant), certain=a.certain and b.certain),)
        for a in left
        for b in right
    )


def _fold(symbol: str, left: object, right: object) -> float | str | None:
    if isinstance(left, float) and isinstance(right, float):
        try:
            return ARITHMETIC[symbol](left, right)
        except (ArithmeticError, ValueError):
            return None
    if symbol == "+" and isinstance(left, str) and isinstance(right, str) and len(left + right) <= MAX_TEXT:
        return left + right
    return None


def _as_sure_as(origin: Value, values: Values) -> Values:
    return values if origin.certain else loosen(values)
