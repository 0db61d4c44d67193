"""What an expression may hold, and the operations on that which need no knowledge of the script."""

import math
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from codegen.script import catalogue
from codegen.script.catalogue import Slot, Type
from codegen.script.syntax import FUNCTIONS, Node

# Past these limits only types are kept and not constants, so that no script can make the work explode.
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
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "===": operator.eq}
BITWISE = ("|", "&", "^", "<<", ">>", ">>>")


class Value(NamedTuple):
    """One thing that an expression may be. The type OBJECT is for the script's own literal, at `node`."""

    type: Type
    #: The expression that made it.
    node: Node = None
    constant: float | str | bool | None = None
    #: The member or result of the API that it came from.
    source: Slot | None = None
    #: For an array that stays as written, what each element may be.
    items: "Items | None" = None
    #: For an array or Map that changes, what it may hold.
    holds: "Items | None" = None
    #: Whether the expression surely has this value at least once, and not just possibly.
    certain: bool = True


Values = tuple[Value, ...]


class Items(tuple[Values, ...]):
    """An array's elements. They compare by identity, since walking them could take exponential time."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


ANY, VOID, NUMBER, STRING, BOOLEAN = map(Type, ("any", "void", "number", "string", "boolean"))
OBJECT, FUNCTION, ARRAY = Type("object"), Type("function"), Type("Array", (ANY,))
LITERALS = {bool: BOOLEAN, str: STRING, float: NUMBER}
UNKNOWN: Values = (Value(ANY, certain=False),)


def literal_value(node: Node) -> Values:
    value = node.value
    if node.raw == "null":
        return (Value(VOID, node),)
    if type(value) is int and not node.raw.endswith("n"):
        value = float(value) if value.bit_length() < 1000 else math.inf
    return (Value(LITERALS[type(value)], node, value),) if type(value) in LITERALS else UNKNOWN


def typed(types: Iterable[Type], node: Node = None, source: Slot | None = None) -> Values:
    types = [ANY if one == OBJECT else one for one in types]
    return tuple(Value(one, node, source=source, certain=len(types) == 1) for one in types)


def numbered(numbers: Iterable[float]) -> Values:
    return tuple(Value(NUMBER, constant=float(number)) for number in numbers)


def array(node: Node, items: list[Values] | None) -> Values:
    return (
        Value(ARRAY, node, items=Items(items) if items is not None and len(items) <= MAX_ITEMS else None),
    )


def union(groups: Iterable[Values]) -> Values:
    values = tuple(dict.fromkeys(value for group in groups for value in group))
    if len(values) > MAX_VALUES:
        return loosen(typed(dict.fromkeys(value.type for value in values)))
    return values or UNKNOWN


def loosen(values: Values) -> Values:
    return tuple(value._replace(certain=False) for value in values)


def vague(values: Values) -> Values:
    """The values, with each constant reduced to its type."""
    return union((v if v.constant is None else Value(v.type, certain=v.certain),) for v in values)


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


def own_function(values: Values) -> Node:
    """The script's own function, if that is the one thing that these can be."""
    value = only(values)
    return (
        value.node
        if value and value.type == FUNCTION and value.node and value.node.type in FUNCTIONS
        else None
    )


def elements(values: Values) -> Values:
    """What these arrays hold."""

    def of(value: Value) -> Values:
        if contents := value.items or value.holds:
            return _as_sure_as(value, union(contents))
        return _as_sure_as(value, typed(value.type.of, value.node)) if value.type.name == "Array" else UNKNOWN

    return union(map(of, present(values)))


def item(values: Values, indexes: Values) -> Values:
    positions = [index.constant for index in indexes if isinstance(index.constant, float)]
    if len(values) * len(indexes) > MAX_ITEMS:
        return UNKNOWN

    def of(value: Value) -> Values:
        if not value.items:
            return elements((value,))
        if len(positions) < len(indexes):
            return loosen(elements((value,)))
        found = union(value.items[int(at)] for at in positions if 0 <= at < len(value.items))
        return _as_sure_as(value, found) if all(index.certain for index in indexes) else loosen(found)

    return union(map(of, present(values)))


def columns(lists: Values) -> list[Values]:
    """What each position may hold, if these are all arrays of one known length; else nothing."""
    lengths = {len(value.items or ()) for value in lists}
    if len(lists) == 1 and lists[0].certain:
        return list(lists[0].items or ())
    return [item(lists, numbered([at])) for at in range(lengths.pop())] if len(lengths) == 1 else []


def awaited(values: Values) -> Values:
    return union(
        _as_sure_as(value, typed(value.type.of, value.node)) if value.type.name == "Promise" else (value,)
        for value in values
    )


def operate(node: Node, symbol: str, left: Values, right: Values) -> Values:
    """The results of a binary operation. If both sides vary they may do so in step, so no pairs are tried."""
    if (
        symbol in COMPARISONS
        and isinstance(a := constant(left), float)
        and isinstance(b := constant(right), float)
    ):
        return (Value(BOOLEAN, node, COMPARISONS[symbol](a, b)),)
    if symbol not in ARITHMETIC:
        return (Value(NUMBER if symbol in BITWISE else BOOLEAN, node),)
    if symbol == "+" and any(all(value.type == STRING for value in side) for side in (left, right)):
        result = STRING
    elif symbol == "+" and not all(map(is_number, left + right)):
        return UNKNOWN
    else:
        result = NUMBER
    if len(left) > 1 and len(right) > 1:
        return (Value(result, node),)
    return union(
        (Value(result, node, _fold(symbol, x.constant, y.constant), certain=x.certain and y.certain),)
        for x in left
        for y in right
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
