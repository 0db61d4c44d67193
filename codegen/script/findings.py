"""Gathers what the checks find, and sorts it into a verdict."""

from codegen.script.syntax import Lines, Node
from codegen.violations import Rule, Verdict, Violation

MAX_REPORTED = 100
MAX_SIGNATURES = 6


class Findings:
    def __init__(self, code: str, *, strict: bool) -> None:
        self._lines = Lines(code)
        self._code = code
        self._strict = strict
        self._violations: dict[tuple[str, int], Violation] = {}
        self._warnings: dict[tuple[str, int], Violation] = {}
        self._signatures: dict[str, None] = {}

    def add(
        self,
        rule: Rule,
        at: Node | int,
        message: str,
        hint: str = "",
        *,
        sure: bool = True,
        signature: str = "",
    ) -> None:
        """Keeps one finding for each rule and place. One that is not `sure` is a warning, and costs no
        attempt.
        """
        offset = at if isinstance(at, int) else (at.property or at).range[0]
        refuses = sure and (self._strict or rule.always)
        line, column = self._lines.locate(max(0, min(offset, len(self._code))))
        found = self._violations if refuses else self._warnings
        if len(found) < MAX_REPORTED:
            violation = rule.violation(message, hint, line=line, column=column)
            found.setdefault((rule.id, offset), violation)
        if refuses and signature:
            self._signatures[signature] = None

    def verdict(self) -> Verdict:
        return Verdict(
            violations=_in_order(self._violations),
            warnings=_in_order(self._warnings),
            artifact="" if self._violations else self._code,
            signatures=tuple(self._signatures)[:MAX_SIGNATURES],
        )


def _in_order(found: dict[tuple[str, int], Violation]) -> tuple[Violation, ...]:
    return tuple(found[key] for key in sorted(found, key=lambda key: key[1]))
