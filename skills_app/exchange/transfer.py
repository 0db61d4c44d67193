"""Importing and exporting. An import is first a plan, which can be shown and then applied whole."""

import hashlib
import json
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from audit.record import record
from codegen import skills
from codegen.skills import files
from skills_app import previews, revisions, schemas
from skills_app.exchange.bundles import Bundle, BundleError
from skills_app.models import BASE, Document, Revision, Skill, SkillRevision

SKILL_FILES = files.FILE_NAME
SCHEMA_FILES = "*.json"
SKILLS_FOLDER = re.compile(r"((?:.*/)?skills/)[^/]+/[^/]+")
BASE_MARK = re.compile(rf"""{BASE}["']?\s*:\s*["']?((\d{{1,9}})-[0-9a-f]{{12}})""".encode())
#: What an import can do to a document, in the order in which a plan shows them.
ACTIONS = ("clash", "updated", "added", "unchanged")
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
    #: One of ACTIONS. A clash has changed both here and in the file since the file was exported.
    action: str
    warnings: list[str]
    #: The revision that the file was exported from.
    base: Revision | None = None
    working_copy: str = ""


def plan_skills(bundle: Bundle, source: str) -> list[Change]:
    """`source` is whose files these are, or where. Raises BundleError, naming every broken file."""
    if len(bundle) > MAX_SKILLS:
        raise BundleError(f"One import takes at most {MAX_SKILLS:,} skills.")
    stored = {skill.name: skill for skill in Skill.objects.select_related("latest__document", "published")}
    changes, allowance = [], MAX_EXAMPLES_VERIFIED
    for path, skill in _parse_all(bundle, {name: row.latest.as_skill() for name, row in stored.items()}):
        document, content = stored.get(skill.name) or Skill(name=skill.name), SkillRevision.content_of(skill)
        change = _change(document, content, files.dump(skill), _base(document, bundle[path]), source)
        if change.action != "unchanged" and skill.examples:
            change.warnings.extend(map(str, previews.problems(skill) if allowance > 0 else [UNVERIFIED]))
            allowance -= len(skill.examples)
        if not document.enabled:
            change.warnings.append("It is disabled, and stays so.")
        changes.append(change)
    return sorted(changes, key=lambda change: ACTIONS.index(change.action))


def plan_schema(bundle: Bundle, source: str) -> list[Change]:
    content, document = schemas.read(bundle), schemas.document()
    return [_change(document, content, content["text"], _base(document, next(iter(bundle.values()))), source)]


@transaction.atomic
def apply(
    changes: list[Change], *, actor: User | None, publish: bool, replacing: Container[str] = ()
) -> list[Change]:
    """Makes the changes, and of the clashes those named in `replacing`. Returns those that it made.

    Raises Conflict, and changes nothing, if someone has edited one of them since the plan was made.
    """
    made = [
        c
        for c in changes
        if c.action in ("updated", "added") or (c.action == "clash" and c.document.name in replacing)
    ]
    for change in made:
        revisions.revise(
            change.document,
            change.content,
            actor=actor,
            publish=publish,
            origin=Revision.Origin.IMPORT,
            working_copy=change.working_copy,
        )
    return made


def export(rows: Iterable[Skill], *, actor: User | None, drafts: bool = False) -> Bundle:
    chosen = [revision for row in rows if (revision := row.latest if drafts else row.published)]
    record("skill.exported", actor=actor, names=[revision.document.name for revision in chosen])
    return {
        f"skills/{r.document.name}/{files.FILE_NAME}": files.dump(r.as_skill(), **{BASE: r.mark}).encode()
        for r in chosen
    }


def export_schema(*, drafts: bool) -> bytes:
    schema = schemas.document()
    revision = schema.latest if drafts else schema.published
    return schemas.as_content({BASE: revision.mark, **json.loads(revision.text)})["text"].encode()


def _base(document: Document, file: bytes) -> Revision | None:
    """The revision that a file was exported from, or None if this installation did not export it."""
    if document.pk and (found := BASE_MARK.search(file)):
        base = document.revisions.filter(number=int(found[2])).first()
        return base if base and base.mark == found[1].decode() else None
    return None


def _change(
    document: Document, content: dict[str, Any], text: str, base: Revision | None, source: str
) -> Change:
    working_copy = hashlib.sha256(repr([base.mark, source]).encode()).hexdigest() if base else ""
    if base:
        # If these files have been imported before, that import is the base.
        base = document.revisions.filter(working_copy=working_copy).first() or base
    change = partial(Change, document, content, text, base=base, working_copy=working_copy)
    latest = document.latest
    if latest is None:
        return change("added", [])
    if latest.content == content:
        return (
            change("updated", [f"The draft, revision {latest.number}, is this same text."])
            if document.has_draft
            else change("unchanged", [])
        )
    if base and latest.content != base.content:
        theirs = f"Revision {latest.number}, by {latest.author or 'the system'}, came after this export"
        if content == base.content:
            return change("unchanged", [f"{theirs}, and is kept."])
        return change("clash", [f"{theirs}, and the file has changed too."])
    replaced = [f"The draft, revision {latest.number}, is replaced, and stays in the history."]
    return change("updated", replaced * document.has_draft)


def _in_skills_folder(bundle: Bundle) -> Bundle:
    """Leaves out what lies deeper than `skills/NAME/SKILL.md`: a checkout's old copies and experiments."""
    folders = [found[1] for path in bundle if (found := SKILLS_FOLDER.fullmatch(path))]
    outermost = min(folders, key=lambda folder: folder.count("/"), default="")
    depth = outermost.count("/") + 1
    return {
        path: data for path, data in bundle.items() if path.startswith(outermost) or path.count("/") <= depth
    }


def _parse_all(bundle: Bundle, known: dict[str, skills.Skill]) -> list[tuple[str, skills.Skill]]:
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
    return list(found.values())
