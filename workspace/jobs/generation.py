"""Runs an approved generation, or its repair, to the end, whoever is still connected."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import UUID

from audit import calls
from codegen import workers
from codegen.pipeline import Repair, Result, Sink, generate, milliseconds_since
from skills_app import library, schemas
from storage.models import Content, text_of
from storage.threads import in_database
from team import connections, policy
from workspace import announce, monitoring
from workspace.jobs import failure
from workspace.models import Conversation, Generation
from workspace.services.changes import Step, Superseded, changing_as_job, enter_stage, load_job, note_all
from workspace.services.datasets import catalogue
from workspace.services.generations import lifecycle
from workspace.services.generations.outputs import Output
from workspace.services.layers import inputs, scenes


async def run(job: UUID) -> None:
    start = time.perf_counter()
    generation = await in_database(load_job, Generation, job)
    if not generation:
        return
    monitoring.subject.set({"generation": str(generation.id)})
    workers.requester.set(lambda: generation.conversation.owner_id)
    recorder = Recorder(generation)
    try:
        given, arguments = await in_database(_prepare, generation)
        if arguments["model"]:
            result = await generate(generation.request.intent, sink=recorder, **arguments)
            output = await asyncio.to_thread(_output, result, given)
            await in_database(_end, recorder, output, result.error, milliseconds_since(start))
        else:
            await in_database(_fail, recorder, lifecycle.NO_MODEL)
    except Superseded:
        pass
    except Exception as error:
        message = failure.explain(error)
        await failure.report(generation, message, partial(_fail, recorder, message))


def interrupt(job: UUID) -> None:
    if generation := load_job(Generation, job):
        with suppress(Superseded), changing_as_job(generation):
            calls.close_attempt(generation.id, lifecycle.INTERRUPTED)
            lifecycle.finish(generation, Generation.Status.ERROR, error=lifecycle.INTERRUPTED)


class Recorder(Sink):
    """Writes each step to the record, and shows its progress in the conversation."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.stream = announce.TextStream(generation.conversation_id, generation.id)
        #: Steps not yet recorded: those that share the next write's transaction, since it follows at once,
        #: and those whose own write failed.
        self.held: list[Step] = []

    async def event(self, type: str, data: dict[str, Any]) -> None:
        if type in ("attempt.started", "attempt.call_failed"):
            self.stream.restart(data["number"])
        if type == "generation.matched" or (type == "attempt.judged" and data["verified"]):
            self.held.append((type, data))
        else:
            await in_database(self._write, type, data)

    async def thinking(self, attempt: int) -> None:
        await in_database(enter_stage, self.generation, "thinking")

    async def text(self, attempt: int, chunk: str) -> None:
        self.stream.add(chunk)
        if self.generation.stage == "thinking":
            await in_database(enter_stage, self.generation, "repairing" if self.generation.run else "writing")

    @contextmanager
    def changing(self) -> Iterator[Conversation]:
        """As `changing_as_job`. The change must record the held steps; if the job was stopped, this does."""
        try:
            with changing_as_job(self.generation) as conversation:
                yield conversation
        except Superseded:
            self._flush()
            raise
        self.held = []

    def _write(self, type: str, data: dict[str, Any]) -> None:
        # A step that has happened is recorded even after Stop. An attempt that has yet to start is not.
        starting = [(type, data)] if type == "attempt.started" else []
        if not starting:
            self.held.append((type, data))
        if not (progress := _progress(type, data)):
            return self._flush()
        with self.changing() as conversation:
            if type == "attempt.judged":
                progress["source"] = Content.of(data["source"]).store()
            self.generation.update(conversation, **progress)
            note_all(self.generation, self.held + starting)

    def _flush(self) -> None:
        if self.held:
            note_all(self.generation, self.held)
        self.held = []


def _progress(type: str, data: dict[str, Any]) -> dict[str, Any]:
    if type == "attempt.started":
        return {"stage": "repairing" if data["repair"] else "writing", "attempt": data["number"], "error": ""}
    if type == "attempt.call_failed" and data["retry_in"] is not None:
        return {"error": f"{data['error']} Trying again."}
    if type == "attempt.replied":
        return {"stage": "verifying", "error": ""}
    if type == "attempt.judged":
        return {"violations": data["violations"]}
    return {}


def _prepare(generation: Generation) -> tuple[inputs.Inputs, dict[str, Any]]:
    """Its inputs, and the arguments for `generate`, from the skills and settings as they are now."""
    run, given = generation.run, inputs.for_generation(generation)
    return given, {
        "kind": generation.kind,
        "model": connections.model_for("generation", generation.conversation.owner),
        "library": library.current(),
        "schema": schemas.current() if generation.target.uses_schema else None,
        "options": policy.current().options,
        "max_attempts": generation.max_attempts,
        "geo": given.geo(),
        "base": text_of(generation.revises.source) if generation.revises else "",
        "context": "\n\n".join(catalogue.summaries(given.datasets)),
        "repair": run and Repair(text_of(generation.source), run["error"], run["line"], generation.attempt),
    }


def _output(result: Result, given: inputs.Inputs) -> Output | None:
    return Output.of(result.source, result.verdict, given) if result.verdict else None


def _end(recorder: Recorder, output: Output | None, error: str, ms: float) -> None:
    generation = recorder.generation
    with recorder.changing() as conversation:
        if not output:
            lifecycle.finish(generation, Generation.Status.ERROR, error=error, ms=ms, steps=recorder.held)
        elif version := lifecycle.conclude(generation, output, error=error, ms=ms, steps=recorder.held):
            scenes.place(conversation, version)


def _fail(recorder: Recorder, error: str) -> None:
    with recorder.changing():
        lifecycle.finish(recorder.generation, Generation.Status.ERROR, error=error, steps=recorder.held)
