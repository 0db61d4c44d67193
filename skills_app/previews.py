"""What a real generation would be given now, for editors to try their skills against."""

from django.utils import timezone

from codegen import prompts
from codegen.geo import Geo
from codegen.model import Message
from codegen.skills import Selection, Skill, checks
from codegen.targets import TARGETS
from skills_app import library, schemas
from team import policy, sites


def geo(intent: str) -> Geo:
    return Geo(sites=sites.current(), pasted=intent)


def prompt(kind: str, intent: str, *, drafts: bool = False) -> tuple[Selection, list[Message]]:
    """The skills and the first prompt that this request would get."""
    in_force, context = policy.current().options, geo(intent).briefing()
    selection = library.current(drafts=drafts).select(kind, intent, in_force)
    return selection, prompts.first_prompt(
        kind, intent, selection, in_force, now=timezone.now(), context=context
    )


def problems(skill: Skill) -> list[checks.Problem]:
    return checks.problems(
        skill, policy.current().options, schemas.current() if TARGETS[skill.kind].uses_schema else None
    )
