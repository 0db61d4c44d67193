"""The reads that nearly every request and every step of a job makes."""

from typing import Any
from uuid import UUID

from storage.prepared import Prepared
from workspace.models import Conversation, Generation, Item, Message, Upload

_conversations = Conversation.objects.order_by()
_generations = Generation.objects.all()

CONVERSATION = Prepared(_conversations, "id")
# SQLite has no row locks; there, the IMMEDIATE transaction does the same work.
LOCKED_CONVERSATION = Prepared(_conversations.select_for_update().defer("view"), "id")
GENERATION = Prepared(_generations, "id")
OF_JOB: dict[type[Item], Prepared[Any]] = {
    Generation: Prepared(_generations, "job"),
    Message: Prepared(Message.objects.all(), "job"),
}
HELD_BY_JOB: dict[type[Item], Prepared[Any]] = {
    model: Prepared(model._default_manager.order_by().values_list("job"), "job") for model in OF_JOB
}
UPLOADS = Prepared(Upload.objects.all(), "conversation")

_BY_ID: dict[type[Item], Prepared[Any]] = {
    Generation: GENERATION,
    Message: Prepared(Message.objects.all(), "id"),
}
_REVISION = Prepared(_conversations.only("revision"), "id")
_MESSAGES_SINCE = Prepared(
    Message.objects.defer("context", "call", "transcript"), "conversation", "revision__gt"
)
_GENERATIONS_SINCE = Prepared(_generations, "conversation", "revision__gt")


def revision(conversation_id: UUID) -> int:
    found = _REVISION.first(conversation_id)
    return found.revision if found else 0


def reload(item: Item) -> None:
    """As `refresh_from_db`."""
    item.__dict__ = _BY_ID[type(item)].get(item.pk).__dict__


def attach_changes(conversation: Any, since: int) -> bool:
    """Gives a conversation its files and the rows changed after a revision. False if any is newer than it."""
    conversation.changed_messages = _MESSAGES_SINCE.all(conversation.id, since)
    conversation.changed_generations = _GENERATIONS_SINCE.all(conversation.id, since)
    conversation.listed_uploads = UPLOADS.all(conversation.id)
    changed = [*conversation.changed_messages, *conversation.changed_generations]
    return all(row.revision <= conversation.revision for row in changed)
