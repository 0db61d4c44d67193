"""Importing and exporting. An import is first a plan, which can be shown and then applied whole."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from audit.record import record
from codegen import skills
from codegen.skills import files
from skills_app import effective, revisions, schemas
from skills_app.bundles import Bundle, BundleError
from skills_app.models import Document, Revision, Skill, SkillRevision

SKILL_FILES = files.FILE_NAME
SCHEMA_FILES = "*.json"
SKILLS_FOLDER = re.compile(r"((?:.*/)?skills/)[^/]+/[^/]+")
MAX_SKILLS = 2000
#: Verifying takes tens of milliseconds an example. The editor verifies any that an import leaves.
MAX_EXAMPLES_VERIFIED = 600
UNVERIFIED = (
    "Its examples were not verified, as the import has so many. Open it in the editor to verify them."
)


@dataclass(frozen=True)
class Change:
    document: Document
    content: dict[str, Any]
    #: The new content as a file, to compare with the latest revision.
    text: str
    #: added, updated or unchanged.
    action: str
    warnings: list[str]


def plan_skills(bundle: Bundle) -> list[Change]:
    """Raises BundleError, naming every broken file, unless all of them can be imported."""
    if len(bundle) > MAX_SKILLS:
        raise BundleError(f"One import takes at most {MAX_SKILLS:,} skills.")
    stored = {skill.name: skill for skill in Skill.objects.select_related("latest__document", "published")}
    changes, allowance = [], MAX_EXAMPLES_VERIFIED
    for skill in _parse_all(bundle, {name: row.latest.as_skill() for name, row in stored.items()}):
        document, content = stored.get(skill.name) or Skill(name=skill.name), SkillRevision.content_of(skill)
        change = _change(document, content, files.dump(skill))
        if change.action != "unchanged" and skill.examples:
            change.warnings.extend(map(str, effective.problems(skill) if allowance > 0 else [UNVERIFIED]))
            allowance -= len(skill.examples)
        if not document.enabled:
            change.warnings.append("It is disabled, and stays so.")
        changes.append(change)
    return changes


def plan_schema(bundle: Bundle) -> list[Change]:
    content = schemas.read(bundle)
    return [_change(schemas.document(), content, content["text"])]


@transaction.atomic
def apply(changes: list[Change], *, actor: User | None, publish: bool) -> None:
    """Raises Conflict, and changes nothing, if someone has edited one of them since the plan was made."""
    for change in changes:
        revisions.revise(
            change.document, change.content, actor=actor, publish=publish, origin=Revision.Origin.IMPORT
        )


def export(rows: Iterable[Skill], *, actor: User | None, drafts: bool = False) -> Bundle:
    chosen = [revision for row in rows if (revision := row.latest if drafts else row.published)]
    record("skill.exported", actor=actor, names=[revision.document.name for revision in chosen])
    return {f"skills/{r.document.name}/{files.FILE_NAME}": r.as_text().encode() for r in chosen}


def _change(document: Document, content: dict[str, Any], text: str) -> Change:
    if document.latest is None:
        return Change(document, content, text, "added", [])
    is_latest = document.latest.content == content
    if not document.has_draft:
        return Change(document, content, text, "unchanged" if is_latest else "updated", [])
    fate = "is this same text" if is_latest else "is replaced, and stays in the history"
    return Change(
        document, content, text, "updated", [f"The draft, revision {document.latest.number}, {fate}."]
    )


def _in_skills_folder(bundle: Bundle) -> Bundle:
    """Leaves out what lies deeper than `skills/NAME/SKILL.md`: a checkout's old copies and experiments."""
    folders = [found[1] for path in bundle if (found := SKILLS_FOLDER.fullmatch(path))]
    outermost = min(folders, key=lambda folder: folder.count("/"), default="")
    depth = outermost.count("/") + 1
    return {
        path: data for path, data in bundle.items() if path.startswith(outermost) or path.count("/") <= depth
    }


def _parse_all(bundle: Bundle, known: dict[str, skills.Skill]) -> list[skills.Skill]:
    found: dict[str, tuple[str, skills.Skill]] = {}
    faults = []
    for path, content in _in_skills_folder(bundle).items():
        try:
            skill = files.parse(content, known)
        except files.SkillError as error:
            faults.append(f"{path}: {error}")
            continue
        first_path, first = found.setdefault(skill.name, (path, skill))
        if first != skill:
            faults.append(f"{path}: {first_path} is also named {skill.name}, and differs.")
    if faults:
        raise BundleError(*faults)
    return [skill for _, skill in found.values()]
