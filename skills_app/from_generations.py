"""Turns an audited generation into an eval case or a draft example."""

import re
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import Truncator

from audit.review.skill_reports import Work
from codegen import skills
from codegen.skills import files
from codegen.targets import TARGETS
from skills_app import revisions
from skills_app.evals import cases
from skills_app.models import EvalCase, Skill, SkillRevision

#: Starts the note of a revision that adds an example. Erasure finds the example by it.
EXAMPLE_NOTE = "Example from generation "


class Unsuitable(Exception):
    """The message says why."""


@transaction.atomic
def eval_case(work: Work, *, actor: User) -> EvalCase:
    """The case for the generation's request, which is added unless it exists."""
    if not work.intent:
        raise Unsuitable("This generation has no request on record.")
    fields = {"kind": work.generation.kind, "request": work.intent}
    if not (case := EvalCase.objects.filter(**fields).first()):
        cases.save(case := EvalCase(**fields), actor=actor, source=work.generation.id)
    return case


def draft_example(work: Work, *, actor: User) -> Skill:
    """Adds the output, in a draft, to the skill that led the prompt. Raises Conflict or SkillError too."""
    if work.generation.outcome != "verified" or not work.source:
        raise Unsuitable("Only a verified generation whose output is on record can become an example.")
    kind = work.generation.kind
    row = _leading_skill(work) or Skill.named(f"team-{kind}-examples")
    blank = skills.Skill(row.name, kind, "Examples from the team's own generations.", "# The team's examples")
    skill = row.latest.as_skill() if row.latest else blank
    if work.source.split() in [example.source.split() for example in skill.examples]:
        return row
    request = Truncator(" ".join(work.intent.split())).chars(200)
    fence = max(["``", *re.findall("`+", work.source)], key=len) + "`"
    body = f"{skill.body}\n\n## {request}\n{fence}{TARGETS[kind].languages[0]}\n{work.source}\n{fence}"
    content = SkillRevision.content_of(
        files.tidy(replace(skill, body=body, requests=(*skill.requests, request)))
    )
    note = f"{EXAMPLE_NOTE}{work.generation.id}"
    revisions.revise(row, content, actor=actor, publish=False, note=note)
    return row


def _leading_skill(work: Work) -> Skill | None:
    names = work.skills
    ordinary = Skill.objects.filter(
        name__in=names, latest__kind=work.generation.kind, latest__core=False, latest__addon=False
    )
    return min(ordinary, key=lambda row: names.index(row.name), default=None)
