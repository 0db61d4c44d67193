"""Gate 1 for CZML: the stages, in order."""

import orjson

from codegen.czml import rules
from codegen.czml.checks.completeness import check_complete, check_drawn
from codegen.czml.checks.graphics import check_group
from codegen.czml.checks.numbers import check_value
from codegen.czml.checks.references import references_in
from codegen.czml.checks.schema_errors import check_shapes
from codegen.czml.checks.structure import check_structure
from codegen.czml.checks.visibility import check_count
from codegen.czml.document import Document, spread
from codegen.czml.loading.evaluation import evaluate
from codegen.czml.reading import Unreadable, read
from codegen.czml.report import Report
from codegen.czml.safety.content import make_safe
from codegen.czml.schema import Schema, default_schema
from codegen.czml.timing.clock import check_clock
from codegen.czml.timing.spans import read_times
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.walk import Contents
from codegen.geo import Expansion, Geo
from codegen.options import Options
from codegen.v8 import EngineError, Exhausted
from codegen.violations import Verdict

# All of a person's own file is loaded and made safe. The checks that can only warn look at this much of it.
EXAMINED_PACKETS = 200
EXAMINED_BYTES = 200_000
DRAWN = frozenset({"position", "orientation", *GRAPHICS})


def verify_czml(
    text: str,
    options: Options = Options(),  # noqa: B008 (frozen)
    *,
    strict: bool = True,
    schema: Schema | None = None,
    geo: Geo | None = None,
) -> Verdict:
    """`text` is a list of packets, or {"description", "czml"}. Paths point into the packets as written."""
    try:
        written = read(text, options, strict=strict)
    except Unreadable as error:
        return Verdict(violations=(error.violation,))
    # Generated output is always expanded, for the note on which positions its author supplied.
    computed = strict or '"$' in text
    packets = written.packets
    expansion = (geo or Geo()).expand(packets) if computed else Expansion(packets, list(range(len(packets))))
    if not expansion.packets:
        return Verdict(tuple(expansion.violations), description=written.description)
    document = Document(packets, expansion.packets, expansion.sources)
    report = Report(document, strict=strict)
    for violation in expansion.violations:
        report.account_for(violation)
    count = _check(document, options, schema or default_schema(), report, strict=strict)
    violations, warnings = report.outcome()
    violations, warnings = expansion.violations + violations, expansion.warnings + warnings
    if violations:
        return Verdict(tuple(violations), tuple(warnings), description=written.description)
    return Verdict(
        warnings=tuple(warnings),
        artifact=orjson.dumps(document.packets).decode(),
        title=_title(document),
        description=written.description,
        entity_count=count,
        notes=tuple(expansion.notes),
        used=expansion.used,
    )


def _title(document: Document) -> str:
    name = document.packets[0].get("name")
    return name[:1000] if isinstance(name, str) else ""


def warm() -> None:
    """Loads V8, the schema and the rest of what a first verification would wait for."""
    verify_czml('[{"id": "document", "version": "1.0"}]')


def _check(document: Document, options: Options, schema: Schema, report: Report, *, strict: bool) -> int:
    """Returns the number of entities."""
    check_structure(document, report)
    examined = sorted(index for sample in document.samples.values() for index in sample)
    examined = examined if strict else _affordable(document, examined)
    check_shapes(document, range(len(document.packets)) if strict else examined, schema, report)
    make_safe(document, options, report)
    contents = Contents()
    for index in examined:
        contents.add(index, document.packets[index])
    _check_values(contents, report)
    if strict:
        _check_other_rows(document, set(examined), report)
    check_complete(document, examined, report)
    references = [reference for entry in contents.values for reference in references_in(entry)]
    try:
        times = read_times(contents, report)
        count = evaluate(document, examined, references, times, check_clock(document, times, report), report)
    except EngineError as error:
        cause = f"It {error}." if isinstance(error, Exhausted) else str(error).partition("\n")[0]
        hint = "Use fewer or simpler shapes and samples."
        report.fault(rules.LOAD, (), f"Cesium could not load the document. {cause}", hint)
        return 0
    check_drawn(document, examined, references, report)
    return count


def _affordable(document: Document, indexes: list[int]) -> list[int]:
    chosen, left = [], EXAMINED_BYTES
    for index in spread(indexes, EXAMINED_PACKETS):
        left -= len(orjson.dumps(document.packets[index]))
        if left < 0:
            break
        chosen.append(index)
    return chosen


def _check_values(contents: Contents, report: Report) -> None:
    for entry in contents.values:
        check_value(entry, report)
        check_count(entry, report)
    for entry in contents.groups:
        check_group(entry, report)


def _check_other_rows(document: Document, examined: set[int], report: Report) -> None:
    """Checks each distinct value that a template gave, since one row's number can stop the render loop."""
    seen: set[tuple[str, str]] = set()
    for index, packet in enumerate(document.packets):
        if index in examined or not isinstance(packet, dict):
            continue
        template, earlier = document.written[document.sources[index]], document.packets[index - 1]
        fresh = {}
        for key in DRAWN.intersection(packet, template):
            if (
                not document.is_computed((index, key))
                and (mark := (key, orjson.dumps(packet[key]).decode())) not in seen
            ):
                seen.add(mark)
                fresh[key] = packet[key]
        if fresh:
            contents = Contents()
            contents.add(index, fresh, like=earlier)
            _check_values(contents, report)
