"""Starting, finding, editing, sharing, exporting and deleting conversations."""

import json
import secrets
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from audit.record import record
from storage import jobs
from storage.models import drop_unused
from storage.transactions import writing
from workspace import announce
from workspace.globe.export import standalone_page
from workspace.globe.scene_json import ExportedLayer, GeoAnswer, Stored
from workspace.models import Conversation, Generation, Layer, Message, Version
from workspace.services import messages, quota
from workspace.services.changes import changing, locked, note_in
from workspace.services.generations import lifecycle
from workspace.services.layers import rebuilds, scenes


def create(owner: User, *, title: str = "") -> Conversation:
    return Conversation.objects.create(owner=owner, title=title)


def find(owner: User, *, search: str = "", archived: bool = False) -> QuerySet[Conversation]:
    """Each word must be in the title, in a message or in a layer's name."""
    found = Conversation.objects.filter(owner=owner, archived=archived).defer("view")
    for word in search.split()[:10]:
        said = Message.objects.filter(conversation=OuterRef("pk"), text__icontains=word)
        named = Layer.objects.filter(conversation=OuterRef("pk"), name__icontains=word)
        found = found.filter(Q(title__icontains=word) | Exists(said) | Exists(named))
    return found


def edit(conversation: Conversation, *, scenario_time: datetime | None = None, **fields: Any) -> None:
    """Sets the scenario time, the title, the archived flag or the saved view."""
    if scenario_time:
        rebuilds.set_time(conversation, scenario_time)
    if "view" in fields:
        # It is saved whenever the camera rests, and other tabs keep their own, so nothing is announced.
        with writing():
            Conversation.objects.filter(id=conversation.id).update(view=fields.pop("view"))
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


def delete(conversation: Conversation) -> None:
    """For its owner. The record keeps what it has of the conversation, and forks keep their copies."""
    with writing():
        locked(conversation.id).get()
        content = list(quota.content_in(id=conversation.id))
        note_in(conversation, "conversation.deleted")
        remove(conversation.id)
        drop_unused(content)


def remove(conversation_id: UUID) -> None:
    """Ends what is under way in a conversation, and deletes its rows. Call it in a transaction."""
    if not (conversation := locked(conversation_id).first()):
        return
    # Or the record would show them as under way for ever.
    for generation in conversation.generations.filter(status__in=Generation.UNFINISHED):
        lifecycle.halt(generation)
    if reply := messages.reply_under_way(conversation):
        jobs.end(reply.job, cancel=True)
    conversation.delete()
    announce.deleted(conversation_id)


def stop_work_of(*, instance: User, **_: Any) -> None:
    """Before a user is deleted: ends their generations, or the record would show them as running for ever."""
    unfinished = Generation.objects.filter(conversation__owner=instance, status__in=Generation.UNFINISHED)
    ids = sorted(set(unfinished.values_list("conversation", flat=True)))
    # Every conversation is locked before the first event locks the record.
    for conversation in [locked(id).get() for id in ids]:
        remove(conversation.id)


def export(conversation: Conversation, user: User) -> bytes:
    """The scene as one page that runs on stock CesiumJS."""
    layers: list[ExportedLayer] = [
        {
            "name": shown.layer.name,
            "kind": shown.generation.kind,
            "opacity": shown.layer.opacity,
            "now": shown.scenario_time.isoformat(),
            "source": Stored(shown.artifact_id),
            "geo": _answers(shown),
        }
        for shown in scenes.versions(conversation)
        if shown.layer.visible
    ]
    record("conversation.exported", actor=user, conversation=conversation.id)
    return standalone_page(conversation.title, layers, conversation.opening_view)


def _answers(version: Version) -> list[GeoAnswer]:
    return [
        {"function": call.function, "args": json.loads(call.args), "answer": Stored(call.answer_id)}
        for call in version.computed.order_by("id")
    ]
