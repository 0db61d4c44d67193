"""Gives the engine's geography what a conversation knows: team sites, uploads and pasted orbits."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from threading import Lock
from typing import Any
from uuid import UUID

from cachetools import LRUCache
from django.db import connection
from django.utils import timezone

from codegen.data import Dataset, read_file
from codegen.geo import Geo, GeoError
from storage.prepared import Prepared
from team import sites
from workspace import rows
from workspace.errors import Invalid
from workspace.models import Computed, Conversation, Generation, Message, Upload
from workspace.services.changes import changing_item, note

MESSAGES_SEARCHED = 500
MAX_NOTES = 20
SUMMARISED_UPLOADS = 8
MAX_STORED_ANSWERS = 2000

_typed = Message.objects.filter(role=Message.Role.USER).values_list("text").reverse()
TYPED = Prepared(_typed, "conversation", "created__lte", limit=MESSAGES_SEARCHED)

_datasets: LRUCache[UUID, Dataset] = LRUCache(maxsize=4)
_datasets_lock = Lock()


class Uploads(Mapping[str, Dataset]):
    """A conversation's files by name, read only when used. Of two with one name, the later counts."""

    def __init__(self, conversation_id: UUID) -> None:
        self.ids = {upload.name: upload.id for upload in rows.UPLOADS.all(conversation_id)}

    def __getitem__(self, name: str) -> Dataset:
        return _dataset(self.ids[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


def remember(upload_id: UUID, dataset: Dataset) -> Dataset:
    """Spares the next use of a file from reading it again. An upload never changes."""
    with _datasets_lock:
        _datasets[upload_id] = dataset
    return dataset


def _dataset(upload_id: UUID) -> Dataset:
    with _datasets_lock:
        if upload_id in _datasets:
            return _datasets[upload_id]
    upload = Upload.objects.get(pk=upload_id)
    if not connection.in_atomic_block:
        # This may be a verifier's thread, which would keep a pooled connection for ever.
        connection.close()
    return remember(upload_id, read_file(upload.name, bytes(upload.content), upload.choices))


def gazetteer() -> Geo:
    return Geo(sites=sites.current())


def geo_in(conversation: Conversation, *, intent: str = "", now: datetime | None = None) -> Geo:
    """Pasted orbits are taken from what the user typed, however long ago."""
    now = now or timezone.now()
    typed = [text for (text,) in TYPED.tuples(conversation.id, now)]
    pasted = "\n".join(dict.fromkeys([*reversed(typed), intent]))
    return Geo(sites=sites.current(), files=Uploads(conversation.id), pasted=pasted, now=now)


def geo_of(generation: Generation) -> Geo:
    """An intent that the chat model wrote is left out: a TLE in it has been retyped."""
    intent = generation.words if generation.origin == "chat" else generation.intent
    return geo_in(generation.conversation, intent=intent, now=generation.created)


def upload_summaries(conversation: Conversation) -> list[str]:
    latest = {upload.name: upload.summary for upload in rows.UPLOADS.all(conversation.id)}
    return list(latest.values())[-SUMMARISED_UPLOADS:]


def answer(generation: Generation, *, function: str, args: list[Any], keep: bool) -> str:
    """The JSON answer to a script's `geo` call: the stored one, or a new one that `keep` stores."""
    key = hashlib.sha256(json.dumps([function, args], sort_keys=True).encode()).hexdigest()
    if stored := generation.computed.filter(key=key).first():
        return stored.answer
    try:
        value = geo_of(generation).answer(function, args)
    except GeoError as error:
        raise Invalid(f"{error} {error.hint}".strip()) from None
    if not keep:
        return json.dumps(value)
    with changing_item(generation) as conversation:
        if generation.computed.count() >= MAX_STORED_ANSWERS:
            raise Invalid(f"A layer may make at most {MAX_STORED_ANSWERS} different geo calls.")
        fields = {"function": function, "args": json.dumps(args), "answer": json.dumps(value)}
        stored, is_new = Computed.objects.get_or_create(generation=generation, key=key, defaults=fields)
        if is_new:
            notes = dict.fromkeys([*generation.notes, *([] if function == "data" else _notes_in(value))])
            generation.update(conversation, notes=list(notes)[:MAX_NOTES])
            note(generation, "generation.computed", function=function, args=args, answer=value)
    return stored.answer


def _notes_in(answer: Any) -> list[str]:
    """How names were read, and the like."""
    items = answer if isinstance(answer, list) else [answer]
    notes = [item["note"] for item in items if isinstance(item, dict) and item.get("note")]
    return [note if note.startswith("Computed") else f"Computed from the gazetteer: {note}" for note in notes]


def stored_answers(generation: Generation) -> list[dict[str, Any]]:
    return [
        {"function": call.function, "args": json.loads(call.args), "answer": json.loads(call.answer)}
        for call in generation.computed.all()
    ]
