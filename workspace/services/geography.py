"""Gives the engine's geography what a conversation knows: team sites, uploads and pasted orbits."""

import hashlib
import json
from datetime import datetime
from typing import Any

from django.utils import timezone

from codegen import workers
from codegen.data.stored import StoredFile, StoredFiles
from codegen.geo import Geo, GeoError
from storage.prepared import Prepared
from team import policy, sites
from workspace import rows
from workspace.errors import Invalid
from workspace.models import Computed, Conversation, Generation, Message, Upload
from workspace.services.changes import changing_item, note
from workspace.services.texts import Text

MESSAGES_SEARCHED = 500
MAX_NOTES = 20
SUMMARISED_UPLOADS = 8
MAX_STORED_ANSWERS = 2000

_typed = Message.objects.filter(role=Message.Role.USER).values_list("text").reverse()
TYPED = Prepared(_typed, "conversation", "created__lte", limit=MESSAGES_SEARCHED)


def stored_file(upload: Upload) -> StoredFile:
    return StoredFile(upload.name, upload.content_id, upload.size, tuple(sorted(upload.choices.items())))


def gazetteer() -> Geo:
    return Geo(sites=sites.current())


def geo_in(
    conversation: Conversation,
    *,
    intent: str = "",
    now: datetime | None = None,
    uploads: list[Upload] | None = None,
) -> Geo:
    """Pasted orbits are taken from what the user typed, however long ago."""
    now = now or timezone.now()
    typed = [text for (text,) in TYPED.tuples(conversation.id, now)]
    pasted = "\n".join(dict.fromkeys([*reversed(typed), intent]))
    files = StoredFiles(map(stored_file, rows.UPLOADS.all(conversation.id) if uploads is None else uploads))
    return Geo(sites=sites.current(), files=files, pasted=pasted, now=now)


def geo_of(generation: Generation, uploads: list[Upload] | None = None) -> Geo:
    """An intent that the chat model wrote is left out: a TLE in it has been retyped."""
    intent = generation.words if generation.origin == "chat" else generation.intent
    return geo_in(generation.conversation, intent=intent, now=generation.created, uploads=uploads)


def uploads_for(generation: Generation) -> list[Upload]:
    """The files that its generator is told of. A reviewer sees only those there when it was asked."""
    uploads = rows.UPLOADS.all(generation.conversation_id)
    if policy.current().reviewer_approval:
        return [upload for upload in uploads if upload.created <= generation.created]
    return uploads


def summaries(uploads: list[Upload]) -> list[str]:
    latest = {upload.name: upload.summary for upload in uploads}
    return list(latest.values())[-SUMMARISED_UPLOADS:]


def data_for_generator(generation: Generation) -> list[str]:
    """All that the member has given its generator besides the intent and the source to revise."""
    briefing = workers.run(geo_of(generation, []).briefing)
    return [*summaries(uploads_for(generation)), *filter(None, [briefing])]


def answer(generation: Generation, *, function: str, args: list[Any], keep: bool) -> str:
    """The JSON answer to a script's `geo` call: the stored one, or a new one that `keep` stores."""
    key = hashlib.sha256(json.dumps([function, args], sort_keys=True).encode()).hexdigest()
    if stored := generation.computed.filter(key=key).first():
        return stored.answer.text
    value, notes = compute(geo_of(generation), function, args)
    if not keep:
        return value
    text = Text.of(value, is_json=True)
    with changing_item(generation) as conversation:
        # Another tab may have asked meanwhile.
        if not (stored := generation.computed.filter(key=key).first()):
            if generation.computed.count() >= MAX_STORED_ANSWERS:
                raise Invalid(f"A layer may make at most {MAX_STORED_ANSWERS} different geo calls.")
            generation.update(
                conversation, notes=list(dict.fromkeys([*generation.notes, *notes]))[:MAX_NOTES]
            )
            keep_answer(generation, Computed(key=key, function=function, args=json.dumps(args)), text)
    return stored.answer.text if stored else value


def compute(geo: Geo, function: str, args: list[Any]) -> tuple[str, list[str]]:
    """The answer as JSON, and its notes for the user."""
    try:
        return workers.run(geo.answer_text, function, args)[:2]
    except GeoError as error:
        raise Invalid(f"{error} {error.hint}".strip()) from None


def keep_answer(generation: Generation, call: Computed, text: Text) -> None:
    answer = text.content.store()
    generation.computed.create(key=call.key, function=call.function, args=call.args, answer=answer)
    args = json.loads(call.args)
    note(generation, "generation.computed", function=call.function, args=args, answer=text.recorded)
