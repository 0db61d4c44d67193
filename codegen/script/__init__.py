"""Gate 1 for scripts. The script is parsed and reasoned about, and never run."""

from codegen.options import MAX_SCRIPT_CHARACTERS, Options
from codegen.script import rules
from codegen.script.checks.assets import check_assets
from codegen.script.checks.calls import check_calls
from codegen.script.checks.dates import check_dates
from codegen.script.checks.fitting import Fitter
from codegen.script.checks.language import check_language
from codegen.script.checks.lists import check_geojson
from codegen.script.checks.members import check_members
from codegen.script.checks.policy import check_policy
from codegen.script.checks.texts import check_texts
from codegen.script.compiler import infer
from codegen.script.findings import Findings
from codegen.script.flow.expressions import follow
from codegen.script.rules import RULES
from codegen.script.syntax import LINE_BREAK, ParseError, Script
from codegen.v8 import EngineError, Exhausted
from codegen.violations import Verdict

__all__ = ["RULES", "verify_script", "warm"]

DEFAULTS = Options()
SHORTER = "Write it more compactly: loop over arrays of data, and leave out comments."


def verify_script(code: str, options: Options = DEFAULTS, *, strict: bool = True) -> Verdict:
    """With `strict=False` the script is a person's own: only what is unsafe or cannot load refuses it."""
    if too_long := _too_long(code, options, strict):
        return Verdict(
            violations=tuple(rules.SCRIPT_SIZE.violation(m, SHORTER, line=1, column=1) for m in too_long)
        )
    findings = Findings(code, strict=strict)
    try:
        _check(Script(code), options, findings)
    except ParseError as error:
        findings.add(error.rule, error.offset, str(error), error.hint)
    except RecursionError:
        findings.add(rules.SCRIPT_SIZE, 0, "The script nests too deeply to be checked.", "Flatten it.")
    except Exhausted as error:
        findings.add(rules.SCRIPT_SIZE, 0, f"Checking the script {error}.", "Simplify it.")
    except EngineError:
        findings.add(
            rules.SCRIPT_SIZE, 0, "The script is too tangled for its types to be checked.", "Simplify it."
        )
    return findings.verdict()


def warm() -> None:
    verify_script(
        'viewer.entities.add({ point: {} }).position.getValue(Cesium.JulianDate.fromIso8601("2025"));'
    )


def _too_long(code: str, options: Options, strict: bool) -> list[str]:
    limit = min(options.max_code_length, MAX_SCRIPT_CHARACTERS) if strict else MAX_SCRIPT_CHARACTERS
    lines = len(LINE_BREAK.findall(code.rstrip())) + 1
    faults = []
    if len(code) > limit:
        faults.append(f"The script has {len(code)} characters; the limit is {limit}.")
    if strict and lines > options.max_code_lines:
        faults.append(f"The script has {lines} lines; the limit is {options.max_code_lines}.")
    return faults


def _check(script: Script, options: Options, findings: Findings) -> None:
    inference = infer(script.code)
    flow = follow(script, inference)
    fitter = Fitter(flow, findings)
    check_policy(flow, options, findings)
    check_language(flow, inference, findings)
    check_members(flow, fitter, findings)
    check_calls(flow, fitter, findings)
    check_texts(flow, fitter.texts, findings)
    check_dates(flow, fitter.texts, findings)
    check_geojson(flow, findings)
    check_assets(flow, fitter.texts, options, findings)
