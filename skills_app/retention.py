"""The skills' part in `audit erase`: eval cases and examples that were made from a person's generations."""

from collections import Counter
from dataclasses import replace
from functools import partial
from uuid import UUID

import yaml
from django.contrib.admin.models import LogEntry
from django.db.models import F, Q
from django.utils import timezone

from audit.erasure import Part, Scope
from audit.listings import projection
from audit.models import Event, Listing
from audit.record import record
from codegen import skills
from skills_app import builtin, from_generations
from skills_app.evals import runs
from skills_app.models import EvalCase, EvalResult, EvalRun, Skill, SkillRevision

ERASED = "(erased)"
EXAMPLE_ERASED = "skill.example_erased"


def find(scope: Scope, found: Part) -> Part:
    part = Part()
    if scope.user_id is not None:
        # An eval's generations ask what the team's cases do, whoever ran it.
        work = {*scope.asked().exclude(origin="eval").values_list("id", flat=True), *found.generations}
        part.add(_cases(work))
        part.add(_examples(work))
    return part


def _cases(work: set[UUID]) -> Part:
    """A case names the generation that it came from. One that does not is known by its first request."""
    asked = _requests(work)
    history: dict[int, list[Event]] = {}
    for event in Event.objects.filter(type__in=["eval.case_saved", "eval.case_deleted"]).order_by("seq"):
        if id := event.data.get("case_id") or event.data.get("case", {}).get("id"):
            history.setdefault(id, []).append(event)
    ids = [id for id, events in history.items() if _came_from(events[0], work, asked)]
    cases = EvalCase.objects.filter(id__in=ids)
    events = [event for id in ids for event in history[id] if not event.erased]
    requests = {*(event.data["case"]["request"] for event in events), *(case.request for case in cases)}
    trials = Listing.objects.filter(origin="eval", title__in=set(map(projection.line, requests)))
    results = EvalResult.objects.filter(request__in=requests)
    return Part(
        [partial(_delete_cases, ids, requests)] if requests else [],
        Counter({"eval cases": len(cases), "eval results": results.count()}),
        set(trials.values_list("id", flat=True)),
        {event.seq for event in events},
    )


def _requests(work: set[UUID]) -> dict[str, int]:
    """The work's intents, each with the number of the event where it first stands."""
    asked: dict[str, int] = {}
    for id in work:
        for event in Event.objects.of(id).filter(type__in=["generation.proposed", "generation.approved"]):
            intent = event.data.get("intent", "")
            asked[intent] = min(event.seq, asked.get(intent, event.seq))
    shipped = {case["request"] for case in yaml.safe_load(builtin.CASES.read_bytes())}
    return {intent: seq for intent, seq in asked.items() if intent not in shipped}


def _came_from(first: Event, work: set[UUID], asked: dict[str, int]) -> bool:
    if source := first.data.get("source"):
        return UUID(source) in work
    return asked.get(first.data.get("case", {}).get("request"), first.seq) < first.seq


def _delete_cases(ids: list[int], requests: set[str]) -> None:
    # A run in progress is stopped, since it holds its cases in memory and would write them again.
    if EvalCase.objects.filter(id__in=ids).delete()[0]:
        for run in EvalRun.objects.filter(status=EvalRun.Status.RUNNING):
            runs.end(run, EvalRun.Status.STOPPED, error="A case was erased while this ran.")
    EvalResult.objects.filter(request__in=requests).update(request=ERASED, must_contain="", problem="")
    entries = LogEntry.objects.filter(content_type__model="evalcase", object_id__in=list(map(str, ids)))
    entries.update(object_repr=ERASED)


def _examples(work: set[UUID]) -> Part:
    part, ids = Part(), set(map(str, work))
    for revision in SkillRevision.objects.filter(note__startswith=from_generations.EXAMPLE_NOTE):
        if (id := revision.note.removeprefix(from_generations.EXAMPLE_NOTE)) in ids:
            earlier = revision.document.revisions.filter(number__lt=revision.number).first()
            added = revision.as_skill().examples[-1]
            before = earlier.as_skill() if earlier else None
            part.removals.append(partial(_cut_example, revision, added, before, id))
            part.copies["skill examples"] += 1
    # Once an example is cut, its event says which revisions had it, and so which prompts did.
    for event in Event.objects.filter(type=EXAMPLE_ERASED):
        if event.data["source"] in ids:
            part.events |= _prompts(event)
    return part


def _cut_example(first: SkillRevision, added: skills.Example, before: skills.Skill | None, id: str) -> None:
    """Cuts the example from that revision and all later ones. Nothing else ever changes a revision."""
    changed = []
    for revision in first.document.revisions.filter(number__gte=first.number):
        skill = revision.as_skill()
        if (cut := _without(skill, added, before)) != skill:
            SkillRevision.objects.filter(pk=revision.pk).update(body=cut.body, requests=list(cut.requests))
            changed.append(revision.number)
    SkillRevision.objects.filter(pk=first.pk).update(note="An example, since erased")
    Skill.objects.filter(pk=first.document_id).update(version=F("version") + 1, changed=timezone.now())
    record(EXAMPLE_ERASED, name=first.document.name, revisions=sorted(changed), source=id)


def _without(skill: skills.Skill, added: skills.Example, before: skills.Skill | None) -> skills.Skill:
    """An editor may since have changed the example's title or its source, and it is known by the other."""
    older = [example.source for example in before.examples] if before else []
    same = [
        example
        for example in skill.examples
        if example.source == added.source or (example.title == added.title and example.source not in older)
    ]
    if not (before and added.title in before.requests):
        skill = replace(skill, requests=tuple(each for each in skill.requests if each != added.title))
    return skill.without(same)


def _prompts(erased: Event) -> set[int]:
    used = Q(pk__in=[])
    for number in erased.data["revisions"]:
        used |= Q(skills__contains=f"\n{erased.data['name']}\t{number}\n")
    generations = Listing.objects.filter(used, seq__lt=erased.seq).values("id")
    prompts = Event.objects.filter(type="attempt.started", generation_id__in=generations)
    return set(prompts.values_list("seq", flat=True))
