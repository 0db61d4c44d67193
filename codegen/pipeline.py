"""From an intent to verified output: match skills, prompt, verify, and correct until it passes."""

import asyncio
import time
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from codegen import prompts, targets, workers
from codegen.model import NOTHING_USED, Call, Listener, Message, Model, ModelError, Reply, Usage
from codegen.options import Options
from codegen.skills import Library, Selection, builtin_library
from codegen.violations import UNCHECKED, Rule, Verdict

if TYPE_CHECKING:
    from codegen.czml.schema import Schema
    from codegen.geo import Geo

TRUNCATED = Rule("truncated-reply", "The model's reply must end of its own accord.")
FAILED_ON_GLOBE = Rule("failed-on-globe", "Verified output must also run on the globe.")
RULES = (TRUNCATED, FAILED_ON_GLOBE, UNCHECKED)


class Sink:
    """Follows a generation. The pipeline waits for each event to be handled before it goes on."""

    async def event(self, type: str, data: dict[str, Any]) -> None:
        """A step has happened; docs/python-api.md lists them."""

    async def thinking(self, attempt: int) -> None:
        """The model is reasoning, and will be until the attempt's first text."""

    async def text(self, attempt: int, chunk: str) -> None:
        """More of an attempt's reply has arrived."""


@dataclass(frozen=True)
class Repair:
    """Output that passed gate 1 and failed on the globe, with the attempts that it has used."""

    source: str
    error: str
    line: int | None
    attempts: int


@dataclass(frozen=True)
class Result:
    attempts: int
    usage: Usage
    #: The last output as the model wrote it, whether or not it passed.
    source: str = ""
    #: Gate 1's verdict on `source`; None if the model call or the worker failed.
    verdict: Verdict | None = None
    error: str = ""

    @property
    def verified(self) -> bool:
        return self.verdict is not None and self.verdict.verified

    @property
    def artifact(self) -> str:
        """The script, or the CZML as JSON, to run. Empty unless verified."""
        return self.verdict.artifact if self.verdict else ""


async def generate(
    intent: str,
    *,
    kind: str,
    model: Model,
    library: Library | None = None,
    schema: "Schema | None" = None,
    geo: "Geo | None" = None,
    options: Options | None = None,
    sink: Sink | None = None,
    base: str = "",
    context: str = "",
    repair: Repair | None = None,
    **overrides: Any,
) -> Result:
    """Writes and verifies a script or a document. `overrides` replace fields of `options`.

    `base` is the source to revise, and `context` is more data for the prompt, such as a file's summary.
    """
    options = replace(options or Options(), **overrides)
    sink, target = sink or Sink(), targets.TARGETS[kind]
    if geo is None:
        from codegen.geo import Geo

        geo = Geo(pasted=intent)

    try:
        briefing = await workers.run_async(geo.briefing)
    except workers.JobFailed as failure:
        return Result(repair.attempts if repair else 0, NOTHING_USED, error=str(failure))

    def prepare() -> tuple[Selection, list[Message]]:
        selection = (library or builtin_library()).select(kind, intent, options)
        data = "\n\n".join(filter(None, [context, briefing]))
        return selection, prompts.first_prompt(
            kind, intent, selection, options, now=geo.now, base=base, context=data
        )

    selection, first = await asyncio.to_thread(prepare)
    await sink.event("generation.matched", _matched(selection, schema if target.uses_schema else None))

    messages, used = first, 0
    if repair:
        fault = FAILED_ON_GLOBE.violation(repair.error, line=repair.line)
        messages = prompts.correction_prompt(first, repair.source, [fault], on_globe=True)
        used = repair.attempts

    result = Result(used, NOTHING_USED, error="No attempts are left.")
    for number in range(used + 1, options.max_attempts + 1):
        started = {"messages": messages, "prompt_version": prompts.VERSION, "repair": bool(repair)}
        await sink.event("attempt.started", {"number": number, "model": model.name, **started})
        call = Call(messages, options.max_output_tokens, response_schema=target.response_schema)
        attempt = _Attempt(number, sink)
        try:
            reply = await attempt.ask(model, call)
        except ModelError as error:
            return Result(number, result.usage + attempt.wasted, result.source, error=str(error))

        source, start = targets.clean(reply.text), time.perf_counter()
        usage = result.usage + attempt.wasted + reply.usage
        try:
            verdict = _truncation(reply) or await workers.run_async(
                targets.verify, kind, source, options, schema=schema, geo=geo
            )
        except workers.JobFailed as failure:
            return Result(number, usage, source, error=str(failure))
        await sink.event("attempt.judged", judgement(number, source, verdict, milliseconds_since(start)))

        result = Result(number, usage, source, verdict)
        if verdict.verified:
            return result
        messages = prompts.correction_prompt(first, source, verdict.violations, verdict.signatures)
        result = replace(result, error=f"The output still failed verification after {_attempts(number)}.")
    return result


def judgement(number: int, source: str, verdict: Verdict, ms: float) -> dict[str, Any]:
    """The data of an `attempt.judged` event."""
    return {
        "number": number,
        "source": source,
        "verified": verdict.verified,
        "violations": [violation.to_json() for violation in verdict.violations],
        "warnings": [warning.to_json() for warning in verdict.warnings],
        "ms": ms,
    }


def milliseconds_since(start: float) -> float:
    return round((time.perf_counter() - start) * 1000, 1)


class _Attempt(Listener):
    """One model call, reported to the sink however it ends."""

    def __init__(self, number: int, sink: Sink) -> None:
        self.number, self.sink = number, sink
        self.chunks: list[str] = []
        #: What its failed requests used.
        self.wasted = NOTHING_USED

    async def ask(self, model: Model, call: Call) -> Reply:
        start = time.perf_counter()
        try:
            reply = await model.complete(call, self)
        except ModelError as error:
            await self._failed(error, None)
            raise
        except asyncio.CancelledError:
            await self._failed(ModelError("The call was stopped.", code="stopped"), None)
            raise
        data = {"reply": reply.text, "finish_reason": reply.finish_reason, "ms": milliseconds_since(start)}
        await self.sink.event("attempt.replied", {"number": self.number, **data, **asdict(reply.usage)})
        return reply

    async def thinking(self) -> None:
        await self.sink.thinking(self.number)

    async def text(self, chunk: str) -> None:
        self.chunks.append(chunk)
        await self.sink.text(self.number, chunk)

    async def retry(self, error: ModelError, delay: float) -> None:
        await self._failed(error, delay)

    async def _failed(self, error: ModelError, retry_in: float | None) -> None:
        partial, self.chunks = "".join(self.chunks), []
        data = {"error": str(error), "code": error.code, "retry_in": retry_in, "partial": partial}
        if error.billed:
            self.wasted += error.usage or Usage()
        await self.sink.event("attempt.call_failed", {"number": self.number, **data, **error.charges})


def _matched(selection: Selection, schema: "Schema | None") -> dict[str, Any]:
    matches = [*selection.matches, *selection.addons]
    scored = [(skill, 0.0) for skill in selection.core] + [(m.skill, m.score) for m in matches]
    return {
        "skills": [
            {"name": s.name, "revision": s.revision, "hash": s.hash, "score": score, "core": s.core}
            for s, score in scored
        ],
        "matched": bool(matches),
        "schema": schema.hash if schema else None,
    }


def _truncation(reply: Reply) -> Verdict | None:
    if not reply.truncated:
        return None
    message = f"The reply was cut off before its end ({reply.finish_reason})."
    hint = "Write a shorter one." if reply.finish_reason == "length" else "Write it again, in other words."
    return Verdict(violations=(TRUNCATED.violation(message, hint),))


def _attempts(count: int) -> str:
    return "1 attempt" if count == 1 else f"{count} attempts"
