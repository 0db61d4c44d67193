"""What the record says about the skills, for those who edit them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet

from audit.models import Event, Listing, unpack


@dataclass
class SkillUse:
    """How the generations that used one revision fared. Evals are left out."""

    uses: int = 0
    #: How many generations had their first attempt judged, and how many of those passed.
    judged: int = 0
    first_passes: int = 0
    #: How many generations a browser reported on, and how many of those ran.
    reported: int = 0
    globe_successes: int = 0
    #: For each rule id, the generations that broke it.
    violations: Counter[str] = field(default_factory=Counter)

    @property
    def first_pass_rate(self) -> float | None:
        return self.first_passes / self.judged if self.judged else None

    @property
    def globe_rate(self) -> float | None:
        return self.globe_successes / self.reported if self.reported else None


@dataclass(frozen=True)
class Work:
    """What a generation was asked for and what it came to. The texts are empty once erased."""

    generation: Listing
    words: str
    intent: str
    #: The last attempt's output, as the model wrote it.
    source: str
    #: The skills in its prompt, the best match first.
    skills: list[str]


def skill_use(name: str | None = None) -> dict[tuple[str, int | None], SkillUse]:
    """Figures by skill name and revision, for one skill or all, in one query."""
    generations = Listing.objects.exclude(origin="eval").exclude(skills="")
    if name is not None:
        generations = generations.filter(skills__contains=f"\n{name}\t")
    groups = generations.values_list("skills", "rules", "first_pass", "globe_ok").annotate(count=Count("*"))
    figures: dict[tuple[str, int | None], SkillUse] = defaultdict(SkillUse)
    for skills, rules, first_pass, globe_ok, count in groups:
        for skill, _, revision in (entry.rpartition("\t") for entry in unpack(skills)):
            if name in (None, skill):
                use = figures[skill, int(revision) if revision else None]
                use.uses += count
                use.judged += count * (first_pass is not None)
                use.first_passes += count * bool(first_pass)
                use.reported += count * (globe_ok is not None)
                use.globe_successes += count * bool(globe_ok)
                use.violations.update(dict.fromkeys(unpack(rules), count))
    return dict(figures)


def unmatched_requests() -> QuerySet[Listing]:
    """Generations to which only the core guidance applied, newest first."""
    return Listing.objects.filter(matched=False, erased=False).exclude(origin="eval").order_by("-seq")


def work_of(id: UUID) -> Work:
    """Raises Listing.DoesNotExist for an unknown id."""
    generation = Listing.objects.get(pk=id)
    types = ("generation.proposed", "generation.approved", "generation.matched", "attempt.judged")
    latest: dict[str, Any] = {}
    for event in Event.objects.of(id):
        if event.type in types:
            latest |= event.data
    words, intent, source = (latest.get(key) or "" for key in ("words", "intent", "source"))
    ranked = sorted(latest.get("skills") or (), key=lambda skill: -skill["score"])
    return Work(generation, words, intent, source, [skill["name"] for skill in ranked])
