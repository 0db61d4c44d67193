"""Collects findings so that each written fault is reported once, without its consequences."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from codegen.czml import rules
from codegen.czml.document import Document, Path
from codegen.czml.wording import label
from codegen.violations import Rule, Violation, pointer

MAX_REPORTED = 30
MAX_LENGTH = 1000


@dataclass
class Finding:
    rule: Rule
    violation: Violation
    source: int | None
    certain: bool
    #: The expanded packets that have it.
    packets: set[int] = field(default_factory=set)


class Report:
    def __init__(self, document: Document, *, strict: bool) -> None:
        self._document = document
        self._strict = strict
        self._findings: dict[tuple[Rule, Path], Finding] = {}
        #: Written places that have a fault, and those that have one at or below them.
        self._faulty: dict[Path, Violation] = {}
        self._holding: dict[Path, Violation] = {}

    def fault(
        self, rule: Rule, path: Path, message: str, hint: str = "", *, about: Iterable[Path] = ()
    ) -> None:
        """`about` names other places that the fault accounts for, such as the key that was meant."""
        violation = self._add(rule, path, message, hint, certain=True)
        for place in (path, *about):
            self._mark(self._document.as_written(place), violation)

    def doubt(self, rule: Rule, path: Path, message: str, hint: str = "") -> None:
        self._add(rule, path, message, hint, certain=False)

    def account_for(self, violation: Violation) -> None:
        """Note a fault that was found in expansion, so that its packet gets no more."""
        source = (violation.path or "/").split("/")[1]
        if source.isdigit():
            self._mark((int(source),), violation)

    def cause(self, path: Path) -> Violation | None:
        """A fault already found at, above or below this place."""
        if (self._document.sources[path[0]],) not in self._holding:
            return None
        written = self._document.as_written(path)
        above = (self._faulty.get(written[:depth]) for depth in range(1, len(written)))
        return next(filter(None, above), None) or self._holding.get(written)

    def excuses(self, path: Path) -> bool:
        """Whether a fault here already refuses the document, so that a consequence would add nothing."""
        cause = self.cause(path)
        return cause is not None and (self._strict or cause.rule in ALWAYS)

    @property
    def has_faults(self) -> bool:
        return bool(self._faulty)

    def outcome(self) -> tuple[list[Violation], list[Violation]]:
        """Violations and warnings, in the order of their packets."""
        violations: list[Violation] = []
        warnings: list[Violation] = []
        for finding in sorted(self._findings.values(), key=lambda finding: finding.source or 0):
            (violations if self._refuses(finding) else warnings).append(finding.violation)
        return _capped(violations), _capped(warnings)

    def _mark(self, written: Path, violation: Violation) -> None:
        self._faulty.setdefault(written, violation)
        for depth in range(len(written)):
            self._holding.setdefault(written[: depth + 1], violation)

    def _add(self, rule: Rule, path: Path, message: str, hint: str, *, certain: bool) -> Violation:
        written = self._document.as_written(path)
        # A wrong key is one mistake, however many intervals of a list repeat it.
        key = rule, (written[0], label(written)) if rule is rules.UNKNOWN else written
        finding = self._findings.get(key)
        if finding is None or (certain and not finding.certain):
            violation = rule.violation(
                message[:MAX_LENGTH], hint[:MAX_LENGTH], path=pointer(*written)[:MAX_LENGTH]
            )
            finding = Finding(rule, violation, written[0] if written else None, certain)
            self._findings[key] = finding
        finding.packets.update(path[:1])
        return finding.violation

    def _refuses(self, finding: Finding) -> bool:
        if not finding.certain or not (self._strict or finding.rule.always):
            return False
        if finding.rule in rules.ROW_BY_ROW and finding.source is not None:
            return finding.packets.issuperset(self._document.samples.get(finding.source, ()))
        return True


ALWAYS = frozenset(rule.id for rule in rules.RULES if rule.always)


def _capped(found: list[Violation]) -> list[Violation]:
    """Cuts a long list of findings. Past the cap it keeps one of each rule, which says how many more there
    are.
    """
    kept, rest = found[:MAX_REPORTED], found[MAX_REPORTED:]
    counts = Counter(violation.rule for violation in rest)
    for violation in rest:
        if more := counts.pop(violation.rule, 0):
            others = f" {more - 1:,} more like it are not listed." if more > 1 else ""
            kept.append(replace(violation, message=violation.message + others))
    return kept
