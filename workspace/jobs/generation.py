"""Runs an approved generation, or its repair, to the end, whoever is still connected."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from codegen.pipeline import Repair, Result, Sink, generate, milliseconds_since
from skills_app import library, schemas
from storage.threads import in_database
from team import connections, policy
from workspace import announce, monitoring
from workspace.models import Conversation, Generation
from workspace.services import generations, geography
from workspace.services.changes import Superseded, changing_as_job, load_job, note

logger = logging.getLogger(__name__)


async def run(job: UUID) -> None:
    start = time.perf_counter()
    generation = await in_database(load_job, Generation, job)
    if not generation:
        return
    monitoring.subject.set({"generation": str(generation.id)})
    recorder = Recorder(generation)
    try:
        request = await in_database(_request, generation)
        if request["model"]:
            result = await generate(generation.intent, sink=recorder, **request)
            await in_database(_end, recorder, result, milliseconds_since(start))
        else:
            await in_database(_fail, recorder, generations.NO_MODEL)
    except Superseded:
        pass
    except Exception:
        logger.exception("The generation failed.")
        await in_database(_fail, recorder, generations.UNEXPECTED)


class Recorder(Sink):
    """Writes each step to the record, and shows its progress in the conversation."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.stream = announce.TextStream(generation.conversation_id, generation.id)
        #: Steps that the next write follows at once, and so can share its transaction.
        self.held: list[tuple[str, dict[str, Any]]] = []

    async def event(self, type: str, data: dict[str, Any]) -> None:
        if type in ("attempt.started", "attempt.call_failed"):
            self.stream.restart(data["number"])
        if type == "generation.matched" or (type == "attempt.judged" and data["verified"]):
            self.held.append((type, data))
        else:
            await in_database(self._write, type, data)

    async def text(self, attempt: int, chunk: str) -> None:
        self.stream.add(chunk)

    @contextmanager
    def changing(self) -> Iterator[Conversation]:
        """As `changing_as_job`. Held steps are recorded first, even if the job has been stopped."""
        held, self.held = self.held, []
        try:
            with changing_as_job(self.generation) as conversation:
                for type, data in held:
                    note(self.generation, type, **data)
                yield conversation
        except Exception:
            for type, data in held:
                note(self.generation, type, **data)
            raise

    def _write(self, type: str, data: dict[str, Any]) -> None:
        if not (progress := _progress(type, data)):
            return note(self.generation, type, **data)
        try:
            with self.changing() as conversation:
                self.generation.update(conversation, **progress)
                note(self.generation, type, **data)
        except Superseded:
            # What has already happened is recorded even after Stop; what was about to, never starts.
            if type != "attempt.started":
                note(self.generation, type, **data)
            raise


def _progress(type: str, data: dict[str, Any]) -> dict[str, Any]:
    if type == "attempt.started":
        return {"stage": "repairing" if data["repair"] else "writing", "attempt": data["number"], "error": ""}
    if type == "attempt.call_failed" and data["retry_in"] is not None:
        return {"error": f"{data['error']} Trying again."}
    if type == "attempt.replied":
        return {"stage": "verifying", "error": ""}
    if type == "attempt.judged":
        return {"violations": data["violations"], "source": data["source"]}
    return {}


def _request(generation: Generation) -> dict[str, Any]:
    """The arguments for `generate`, from the skills and settings as they are now."""
    run, conversation = generation.run, generation.conversation
    return {
        "kind": generation.kind,
        "model": connections.model_for("generation", conversation.owner),
        "library": library.current(),
        "schema": schemas.current() if generation.kind == "czml" else None,
        "options": policy.current().options,
        "max_attempts": generation.max_attempts,
        "geo": geography.geo_of(generation),
        "base": generation.revises.source if generation.revises else "",
        "context": "\n\n".join(geography.upload_summaries(conversation)),
        "repair": Repair(generation.source, run["error"], run["line"], generation.attempt) if run else None,
    }


def _end(recorder: Recorder, result: Result, ms: float) -> None:
    generation = recorder.generation
    with recorder.changing():
        if result.verdict:
            generations.conclude(generation, result.source, result.verdict, error=result.error, ms=ms)
        else:
            generations.finish(generation, Generation.Status.ERROR, error=result.error, ms=ms)


def _fail(recorder: Recorder, error: str) -> None:
    with recorder.changing():
        generations.finish(recorder.generation, Generation.Status.ERROR, error=error)
