"""Starting, finding, renaming, sharing and exporting conversations."""

import json
import secrets
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from audit.record import record
from storage.prepared import update
from storage.transactions import writing
from workspace import rows
from workspace.globe.export import standalone_page
from workspace.globe.scene_json import Stored
from workspace.models import Conversation, Generation, Message
from workspace.services import scenes
from workspace.services.changes import changing, note_in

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


def export(conversation: Conversation, user: User) -> bytes:
    """The scene as one page that runs on stock CesiumJS."""
    layers = [
        {"name": v.name, "kind": v.kind, "source": Stored(v.artifact_id or ""), "geo": _answers(v)}
        for v, shown in scenes.versions(conversation)
        if shown
    ]
    record("conversation.exported", actor=user, conversation=conversation.id)
    return standalone_page(conversation.title, layers, conversation.view)


def _answers(version: Generation) -> list[dict[str, Any]]:
    return [
        {"function": call.function, "args": json.loads(call.args), "answer": Stored(call.answer_id)}
        for call in version.computed.order_by("id")
    ]
