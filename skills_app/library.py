"""The database's skills as the engine's Library, rebuilt in each process when any of them changes."""

from functools import lru_cache

from django.db.models import Max, Sum

from codegen.skills import Library
from skills_app.models import Skill, SkillRevision


def current(*, drafts: bool = False) -> Library:
    """The enabled skills as published or, with `drafts`, as last saved."""
    # Skills are never deleted and each change raises a version, so the sum never repeats. The time
    # tells apart a database that was restored from a backup.
    stamp = tuple(Skill.objects.aggregate(Sum("version"), Max("changed")).values())
    return _load("latest" if drafts else "published", stamp)


@lru_cache(maxsize=2)
def _load(pointer: str, stamp: tuple[object, ...]) -> Library:
    in_use = SkillRevision.objects.filter(pk__in=Skill.objects.filter(enabled=True).values(pointer))
    return Library(revision.as_skill() for revision in in_use.select_related("document"))
