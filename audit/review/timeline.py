"""A generation's events, arranged as the steps that its page shows."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from audit import documents
from audit.models import Event, Listing
from audit.review import highlighting

#: A page shows at most this many events, since a browser can report outcomes without end.
MAX_EVENTS = 300
MAX_COMPUTED = 20
MAX_FINDINGS = 50
COMPUTED = "generation.computed"
THUMBNAIL_PREFIX = "data:image/jpeg;base64,"
TEMPLATES = {
    "generation.proposed": "proposed",
    "generation.approved": "approved",
    "generation.matched": "matched",
    "generation.finished": "finished",
    "generation.ran": "ran",
    "generation.rated": "rated",
    "review.recorded": "reviewed",
}


@dataclass
class Step:
    template: str
    #: The first of its events.
    event: Event
    data: dict[str, Any]


class Timeline:
    def __init__(self, generation: Listing) -> None:
        self.kind = generation.kind
        self.steps: list[Step] = []
        main = list(Event.objects.of(generation.id).exclude(type=COMPUTED)[: MAX_EVENTS + 1])
        # Computed values are read separately, since a script may ask for hundreds of large outlines.
        computed = list(Event.objects.of(generation.id, COMPUTED).abridged()[: MAX_COMPUTED + 1])
        self.cut_short = len(main) > MAX_EVENTS or len(computed) > MAX_COMPUTED
        for event in sorted(main[:MAX_EVENTS] + computed[:MAX_COMPUTED], key=lambda event: event.seq):
            self._add(event)
        self.has_erasures = any(event.erased for event in main + computed)
        self._show_sources()

    @property
    def proposal(self) -> Step | None:
        return next(iter(self._steps("proposed")), None)

    @property
    def replayable(self) -> bool:
        return any(step.data.get("artifact") for step in self._steps("finished"))

    @property
    def thumbnail(self) -> str:
        pictures = [str(step.data.get("thumbnail")) for step in self._steps("ran")]
        return next((each for each in reversed(pictures) if each.startswith(THUMBNAIL_PREFIX)), "")

    def _add(self, event: Event) -> None:
        if event.type == COMPUTED:
            self._joined("computed", event).data.setdefault("calls", []).append(event.data)
        elif event.type.startswith("attempt."):
            documents.add_to_attempt(self._joined("attempt", event, event.data["number"]).data, event)
        else:
            self.steps.append(Step(TEMPLATES.get(event.type, "other"), event, event.data))
        if event.type == "generation.ran":
            self._mark_globe_error(event.data)

    def _joined(self, template: str, event: Event, number: int | None = None) -> Step:
        """The step that several events share, which the first of them begins."""
        for step in self._steps(template):
            if step.data.get("number") == number:
                return step
        self.steps.append(Step(template, event, {}))
        return self.steps[-1]

    def _steps(self, template: str) -> list[Step]:
        return [step for step in self.steps if step.template == template]

    def _show_sources(self) -> None:
        previous = None
        for attempt in (step.data for step in self._steps("attempt") if step.data["source"]):
            source = self._readable(attempt["source"])
            faults = attempt["violations"] + attempt.get("globe_errors", [])
            attempt["marked_source"] = highlighting.annotate(source, self.kind, _notes(source, faults))
            if previous is not None:
                attempt["diff"] = highlighting.diff(previous, source)
            previous = source

    def _mark_globe_error(self, run: dict[str, Any]) -> None:
        passed = [step.data for step in self._steps("attempt") if step.data["verified"]]
        if passed and run.get("error") and isinstance(run.get("line"), int):
            error = {"line": run["line"], "message": f"On the globe: {run['error']}"}
            passed[-1].setdefault("globe_errors", []).append(error)

    def _readable(self, source: str) -> str:
        """A document on one long line is laid out, so that marks and diffs have lines to point at."""
        if (
            highlighting.LEXERS.get(self.kind) == "json"
            and len(source) <= highlighting.MAX_CHARACTERS
            and "\n" not in source.strip()
        ):
            with suppress(ValueError, RecursionError):
                return json.dumps(json.loads(source), indent=2, ensure_ascii=False)
        return source


def _notes(source: str, violations: list[dict[str, Any]]) -> dict[int, list[str]]:
    # This import loads the whole CZML verifier, which most commands never need.
    from codegen.czml.lines import line_of

    notes = defaultdict(list)
    for violation in violations[:MAX_FINDINGS]:
        line, path = violation.get("line"), violation.get("path")
        if not line and path:
            line = line_of(source[: highlighting.MAX_CHARACTERS], path)
        if line:
            notes[line].append(violation["message"])
    return notes
