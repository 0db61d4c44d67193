"""What a real generation would use now. Settings name the parts that only the team app can supply."""

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.module_loading import import_string

from codegen import prompts
from codegen.geo import Geo
from codegen.model import Message, Model
from codegen.options import Options
from codegen.skills import Selection, Skill, checks
from codegen.targets import TARGETS
from skills_app import library, schemas


def options() -> Options:
    return import_string(settings.CURRENT_OPTIONS)()


def model(user: User | None) -> Model | None:
    return import_string(settings.MODEL_FOR)("generation", user)


def geo(intent: str) -> Geo:
    return Geo(sites=import_string(settings.CURRENT_SITES)(), pasted=intent)


def prompt(kind: str, intent: str, *, drafts: bool = False) -> tuple[Selection, list[Message]]:
    """The skills and the first prompt that this request would get."""
    in_force, context = options(), geo(intent).briefing()
    selection = library.current(drafts=drafts).select(kind, intent, in_force)
    return selection, prompts.first_prompt(
        kind, intent, selection, in_force, now=timezone.now(), context=context
    )


def problems(skill: Skill) -> list[checks.Problem]:
    return checks.problems(skill, options(), schemas.current() if TARGETS[skill.kind].uses_schema else None)
