"""Every change to a skill or the schema: checked against the version that its author saw, and recorded."""

from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from audit.record import Actor, record
from skills_app.models import Document, Revision, Skill


class Conflict(Exception):
    """Someone else changed the document first."""


@transaction.atomic
def revise(
    document: Document,
    content: dict[str, Any],
    *,
    actor: Actor,
    publish: bool,
    note: str = "",
    origin: str = Revision.Origin.EDIT,
    working_copy: str = "",
) -> None:
    """Adds a revision, unless the latest already has this content. `document` may be unsaved."""
    if document.latest is None or document.latest.content != content:
        _claim(document)
        document.latest = revision = document.revisions.create(
            number=document.latest.number + 1 if document.latest else 1,
            author=actor.get_username() if actor else "",
            note=note,
            origin=origin,
            working_copy=working_copy,
            **content,
        )
        document.save()
        _record(
            document,
            "revised",
            actor,
            revision=revision.number,
            origin=origin,
            note=note,
            sha256=revision.digest,
        )
    if publish:
        publish_draft(document, actor=actor)


@transaction.atomic
def publish_draft(document: Document, *, actor: Actor) -> None:
    if document.has_draft:
        _claim(document)
        document.published = document.latest
        document.save()
        _record(document, "published", actor, revision=document.latest.number)


def roll_back(document: Document, revision: Revision, *, actor: Actor) -> None:
    """Publishes an earlier text as a new revision, so that the history only ever grows."""
    note = f"Back to revision {revision.number}"
    revise(document, revision.content, actor=actor, publish=True, note=note, origin=Revision.Origin.ROLLBACK)


@transaction.atomic
def set_enabled(skill: Skill, enabled: bool, *, actor: Actor) -> None:
    if skill.enabled != enabled:
        _claim(skill)
        skill.enabled = enabled
        skill.save()
        _record(skill, "enabled" if enabled else "disabled", actor)


def expect(document: Document, version: int) -> None:
    """Raises Conflict unless the document is as it was when its editor loaded it."""
    if document.version != version:
        latest = document.latest
        raise Conflict(
            f"{document.name} has changed since you opened it. "
            f"Its latest revision is {latest.number}, by {latest.author or 'the system'}."
        )


def _claim(document: Document) -> None:
    """Raises the version with a conditional UPDATE, which only one of two racing writers can win."""
    if document.pk is None:
        try:
            document.save()
        except IntegrityError:
            raise Conflict(f"There is already a skill named {document.name}.") from None
    unchanged = type(document)._default_manager.filter(pk=document.pk, version=document.version)
    if not unchanged.update(version=document.version + 1):
        raise Conflict(f"Someone has just changed {document.name}.")
    document.version, document.changed = document.version + 1, timezone.now()


def _record(document: Document, verb: str, actor: Actor, **data: Any) -> None:
    record(f"{document.noun}.{verb}", actor=actor, name=document.name, **data)
