"""Fits values to the places that they are given to, down through option objects, arrays and callbacks."""

import re
from dataclasses import replace

from codegen.script import catalogue, rules
from codegen.script.catalogue import Shape, Signature, Slot, Type, title
from codegen.script.checks import hints, wording
from codegen.script.checks.entities import check_entity
from codegen.script.checks.lists import Lists
from codegen.script.checks.matching import accepts, best_shape, data_fields
from codegen.script.checks.quantities import Given, Quantities
from codegen.script.checks.tags import Tags, graphic_keys
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import OBJECT, STRING, Value, Values, constant, elements, own_function, present
from codegen.script.syntax import CALLS, Node

WRAPPERS = ("ConstantProperty", "CallbackProperty", "CallbackPositionProperty")


class Fitter:
    def __init__(self, flow: Flow, findings: Findings) -> None:
        self.tags = Tags(flow)
        #: Each string that reaches the API, with where it is given and to what.
        self.texts: list[tuple[Node, Value, Slot]] = []
        self._flow = flow
        self._script = flow.script
        self._findings = findings
        self._quantities = Quantities(flow, findings)
        self._lists = Lists(flow, self._quantities, findings)
        self._seen: set[tuple[object, ...]] = set()

    def fit_arguments(self, arguments: list[tuple[Node, Values]], signature: Signature) -> None:
        slots = {slot.name: slot for slot in signature.parameters if not slot.rest}
        self._fit_each(signature.result.owner, dict(zip(slots, arguments, strict=False)), slots)

    def fit(self, at: Node, values: Values, slot: Slot) -> None:
        values = present(values)
        is_called_early = at.type == "CallExpression" and catalogue.kind(slot.accepts[0].name) == "function"
        if (
            (slot.required or is_called_early)
            and not values
            and not self._flow.usage.is_guarded(at, self._script.root)
        ):
            place = wording.place(self._script, at, slot)
            message = f"{self._script.quote(at)} is undefined, but {place} needs a value."
            hint = "Pass a function; do not call it." if is_called_early else "Check its spelling."
            self._findings.add(rules.MISSING_ARGUMENT, at, message, hint)
        right = [value for value in values if accepts(self._flow, slot, value)]
        wrong = set(values).difference(right)
        if culprit := next((v for v in values if v in wrong and (v.certain or not right)), None):
            self._report(at, culprit, slot)
            return
        for value in right:
            if value.certain or len(values) == 1 or value.type == OBJECT:
                self._go_into(at, value, slot)

    def report_promise(
        self, at: Node, promise: Value, trouble: str = "is used as if it were its result"
    ) -> None:
        origin = self._script.quote(promise.node.callee or promise.node if promise.node else at)
        message = f"{origin} gives a promise, which {trouble}."
        self._findings.add(rules.MISSING_AWAIT, at, message, "Put `await` before the call.")

    def report_frozen(self, at: Node, value: Value) -> None:
        quote = self._script.quote
        message = f"{quote(value.node)} is a frozen constant, which {quote(at.parent)} changes."
        self._findings.add(rules.READ_ONLY, at, message, "Change a new object, or a `.clone()` of it.")

    def _fit_each(self, owner: str, given: Given, slots: dict[str, Slot]) -> None:
        for name, (node, values) in given.items():
            slot = slots.get(name)
            if slot and name == "uniforms" and owner.startswith("Material.") and "type" in given:
                uniforms = f"Material.{constant(given['type'][1])}.uniforms"
                slot = replace(slot, accepts=(Type(uniforms),)) if catalogue.shape(uniforms) else slot
            if slot:
                self.fit(node, values, slot)
        self._quantities.check_together(owner, given)
        self._lists.check_together(owner, given)
        check_entity(self._flow, owner, given, self._findings)

    def _go_into(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type == OBJECT:
            shape = best_shape(self._flow, slot, value)
            if shape and not shape.abstract and self._is_new(value.node, shape):
                self._fit_literal(at, value, shape)
        elif value.type.name == "Array":
            self._fit_array(at, value, slot)
        elif value.type.name in WRAPPERS:
            self._fit_property(value, slot)
        elif slot.name == "result" and value.source and value.source.frozen:
            self.report_frozen(at, value)
        elif value.type == STRING:
            self.texts.append((at, value, slot))
        else:
            self._quantities.check(at, value, slot)

    def _fit_array(self, at: Node, value: Value, slot: Slot) -> None:
        wanted = tuple(one for array in slot.accepts if array.name == "Array" for one in array.of)
        if wanted and self._is_new(value.items or (at, value.type), slot.owner, slot.name, wanted):
            each = replace(slot, accepts=wanted, required=False, name=f"{slot.name}[]")
            self.fit(at, elements((value,)), each)
            self._lists.check(at, value, slot)

    def _fit_property(self, value: Value, slot: Slot) -> None:
        made = value.node
        plain = tuple(one for one in slot.accepts if "Property" not in one.name)
        if not (plain and made and made.type == "NewExpression" and made.arguments):
            return
        given = self._flow.values(made.arguments[0])
        if value.type.name != "ConstantProperty":
            callback = own_function(given)
            given = self._flow.results.of_function(callback) if callback else ()
        if slot.name == "hierarchy":
            # Cesium wraps a plain array in a PolygonHierarchy, but not an array that a Property gives.
            plain = (Type("PolygonHierarchy"),)
        if self._is_new(made, slot.owner, slot.name):
            self.fit(made.arguments[0], given, replace(slot, accepts=plain, required=False))

    def _fit_literal(self, at: Node, literal: Value, shape: Shape) -> None:
        entries, exact = self._flow.properties(literal.node)
        # A key that is assigned after the object is used has no effect, so it is left out. For a nested
        # literal the place of use is not known, so all its keys count.
        for name, (first, *_) in self._flow.changes.fields[literal.node].items():
            if first.right and (at is literal.node or first.range < at.range):
                entries = {name: first.left} | entries
        own = (literal._replace(certain=True),)
        given = {
            name: (entry.value or entry.parent.right, self._flow.member(own, name, entry))
            for name, entry in entries.items()
        }
        others = {name: replace(shape.index, name=name) for name in entries} if shape.index else {}
        self._fit_each(shape.name, given, others | shape.members)
        unknown = [name for name in entries if not shape.has(name) and not shape.open]
        if shape.kind == "options" or not data_fields(shape) <= entries.keys():
            for name in unknown:
                self._report_key(entries[name], name, literal.node, shape, given[name][1])
        needed = [name for name, slot in shape.members.items() if slot.required]
        missing = [name for name in needed if name not in entries and name not in self._flow.usage.written]
        if missing and exact and not unknown:
            message = f"{title(shape.name)} is not given {wording.either(missing)}."
            signature = hints.signature(shape.name)
            hint = hints.listing("It needs", needed)
            self._findings.add(rules.MISSING_ARGUMENT, literal.node, message, hint, signature=signature)

    def _report_key(self, entry: Node, name: str, literal: Node, shape: Shape, values: Values) -> None:
        doubt = self.tags.doubt(name, shape, values) if title(shape.name) == "Entity" else "mistake"
        home = entry.parent if entry.type == "Property" else literal
        if doubt == "tag" or (home.parent.type not in CALLS and self.tags.is_read_from(name, home)):
            return
        # One object spread into several graphics may well hold keys for each.
        is_shared = home is not literal and name in graphic_keys()
        # The change log's entry may be about a member with this name, so it must mention an option.
        note = hints.removal(name, [shape])
        note = note if re.search("option|parameter", note) else ""
        self._findings.add(
            rules.REMOVED_API if note else rules.UNKNOWN_OPTION,
            entry,
            f"`{name}` is not an option of {title(shape.name)}, and would be ignored.",
            note or hints.for_option(name, shape),
            sure=doubt == "mistake" and not is_shared,
            signature=hints.signature(shape.name),
        )

    def _report(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type.name == "Promise":
            self.report_promise(at, value, f"{wording.place(self._script, at, slot)} does not take")
            return
        message, shape = wording.mismatch(self._script, at, value, slot), catalogue.shape(value.type.name)
        if shape and shape.constructs:
            self._findings.add(
                rules.MISSING_NEW, at, message, f"Write `new Cesium.{title(shape.name)}(...)`."
            )
        else:
            hint, signature = wording.conversion(value, slot), hints.signature(slot.owner)
            self._findings.add(rules.WRONG_ARGUMENT, at, message, hint, signature=signature)

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
