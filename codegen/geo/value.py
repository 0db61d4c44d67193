"""How a computed value declares itself, and what its function is given."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from codegen.geo.context import Context
from codegen.geo.results import Result
from codegen.geo.spec import Keys
from codegen.violations import Rule


class Wanted(Enum):
    """The part of a feature that the caller will use. A value may leave out the others."""

    #: `position`, or `track`.
    POSITION = auto()
    #: `shapes`, to be filled.
    AREAS = auto()
    #: `shapes`, to be drawn as lines.
    LINES = auto()
    BOX = auto()
    INTERVALS = auto()
    #: A script takes every part, and the `details`.
    EVERYTHING = auto()


@dataclass(frozen=True)
class Call:
    """One use of a computed value, in a packet or in a script."""

    context: Context
    #: What follows the value's key in CZML, or the first argument in a script.
    given: Any
    #: The keys beside the value's key in CZML, or the second argument in a script.
    options: dict[str, Any]
    wanted: Wanted
    #: The id and the name of the packet that holds the value. A script has neither.
    packet_id: str = ""
    packet_name: str = ""
    #: Whether the packet was made for a dataset's row.
    is_row: bool = False
    #: Gives the geodetic point at which the packet or its row stands still, or None if there is none.
    own_position: Callable[[], list[float] | None] = lambda: None

    def merged(self, key: str) -> Any:
        """`given` and `options` as one object, with a bare `given` under `key`. With no options, `given`."""
        if not self.options:
            return self.given
        return (self.given if isinstance(self.given, dict) else {key: self.given}) | self.options


@dataclass(frozen=True, eq=False)
class Value:
    #: A document writes "$NAME", and a script calls `geo.NAME`.
    name: str
    #: Raises GeoError if the value cannot be computed.
    compute: Callable[[Call], Result]
    options: Keys
    #: The CZML fields that it can fill, the usual one first. With none, only scripts have the value.
    fields: tuple[str, ...] = ()
    #: Its part of `interface geo`, with the types that it needs. With none, only documents have the value.
    #: The asset build reads it from the module's source, so it must be a plain string called TYPESCRIPT.
    typescript: str = ""
    #: The rules that it reports, besides those that all values share.
    rules: tuple[Rule, ...] = ()
    #: Other names that a document may write for it.
    aliases: tuple[str, ...] = ()
    #: Whether a bare `given` is a name, so that "{column}" gives it text even if the cell is a number.
    takes_name: bool = False
    #: Whether a list of this value, as `positions`, means the same as this value with a list.
    takes_list: bool = False
    #: A document computes its values in rising order of stage.
    stage: int = 1
    #: The name of the value whose members it refers to. It is not computed if that value had a fault.
    needs: str = ""
    #: A function that sees all of a document's calls, if any, before they are computed.
    plan: Callable[[list[Call]], None] | None = None

    @property
    def key(self) -> str:
        return f"${self.name}"

    def evaluate(self, call: Call) -> Result:
        result = self.compute(call)
        call.context.collect(result)
        return result
