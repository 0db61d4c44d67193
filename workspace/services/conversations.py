"""Starting, finding, renaming, sharing and forking conversations."""

import secrets
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from audit.record import record
from codegen.violations import Verdict, Violation
from storage.prepared import update
from storage.transactions import writing
from team import limits
from workspace import rows
from workspace.globe.export import standalone_page
from workspace.models import Conversation, Generation, Message
from workspace.services import geography, scenes, sources
from workspace.services.changes import changing, note, note_in

SNAPSHOT_TRIES = 3


def create(owner: User, *, title: str = "") -> Conversation:
    return Conversation.objects.create(owner=owner, title=title)


def find(owner: User, *, search: str = "", archived: bool = False) -> QuerySet[Conversation]:
    """Each word must be in the title, in a message or in a layer's name."""
    found = Conversation.objects.filter(owner=owner, archived=archived).defer("scene", "view")
    for word in search.split()[:10]:
        said = Message.objects.filter(conversation=OuterRef("pk"), text__icontains=word)
        named = Generation.objects.filter(conversation=OuterRef("pk"), name__icontains=word)
        found = found.filter(Q(title__icontains=word) | Exists(said) | Exists(named))
    return found


def with_changes(conversation: Conversation, since: int) -> Conversation:
    """The conversation with the rows that changed after a revision, all as they stood at one moment."""
    # Read without a lock, so again if it moved meanwhile. If it never rests, the next announcement mends it.
    for tries_left in reversed(range(SNAPSHOT_TRIES)):
        if rows.attach_changes(conversation, since) or not tries_left:
            break
        conversation = rows.CONVERSATION.get(conversation.id)
    return conversation


def edit(conversation: Conversation, **fields: Any) -> None:
    """Sets the title, the archived flag or the saved view."""
    if "view" in fields:
        # It is saved whenever the camera rests, and other tabs keep their own, so nothing is announced.
        conversation.view = fields.pop("view")
        with writing():
            update(conversation, ["view"])
    if fields:
        with changing(conversation.id) as conversation:
            for name, value in fields.items():
                setattr(conversation, name, value)
            note_in(conversation, "conversation.edited", **fields)


def share(conversation: Conversation, *, enabled: bool) -> Conversation:
    """A revoked link is dead for good: sharing again makes a new one."""
    with changing(conversation.id, carry=False) as conversation:
        if enabled != bool(conversation.share_token):
            conversation.share_token = secrets.token_hex(20) if enabled else ""
            note_in(conversation, "conversation.shared" if enabled else "conversation.unshared")
    return conversation


@transaction.atomic
def fork(original: Conversation, owner: User) -> Conversation:
    """The user's own copy of a scene, with its files and view and without its chat."""
    limits.admit(owner)
    title = f"Copy of {original.title}"[:200]
    with changing(Conversation.objects.create(owner=owner, title=title, view=original.view).id) as copy:
        for upload in original.uploads.iterator(chunk_size=1):
            upload.pk, upload.conversation = uuid4(), copy
            upload.save(force_insert=True)
        note_in(copy, "conversation.forked", original=str(original.id))
        for version, visible in scenes.versions(original):
            layer = _copy_version(version, copy).layer
            copy.scene = scenes.with_visibility(copy.scene, layer, visible)
        scenes.forget_history(copy)
    return copy


def export(conversation: Conversation, user: User) -> str:
    """The scene as one page that runs on stock CesiumJS."""
    layers = [
        {
            "name": v.name,
            "kind": v.kind,
            "source": v.artifact,
            "visible": shown,
            "geo": geography.stored_answers(v),
        }
        for v, shown in scenes.versions(conversation)
    ]
    record("conversation.exported", actor=user, conversation=conversation.id)
    return standalone_page(conversation.title, layers, conversation.view)


def _copy_version(version: Generation, copy: Conversation) -> Generation:
    verdict = Verdict(
        warnings=tuple(Violation(**warning) for warning in version.warnings),
        artifact=version.artifact,
        description=version.description,
        entity_count=version.entity_count,
        notes=tuple(version.notes),
    )
    text: dict[str, Any] = {"intent": version.intent, "words": version.words, "name": version.name}
    twin = sources.store(copy, version.source, verdict, ms=0, kind=version.kind, origin="fork", **text)
    # Carried over so that opening the copy keeps its view instead of flying to each layer.
    twin.update(copy, run=version.run, ran_at=version.ran_at)
    for call in version.computed.all():
        call.pk, call.generation = None, twin
        call.save()
    for answered in geography.stored_answers(twin):
        note(twin, "generation.computed", **answered)
    return twin
