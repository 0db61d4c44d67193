"""The workspace's part in `audit erase`: whole conversations, and a person's share in others' forks."""

from functools import partial
from uuid import UUID

from audit.erasure import Part, Scope
from audit.record import record
from workspace import rows
from workspace.models import Conversation, Generation, Message
from workspace.services import generations, lineage, scenes
from workspace.services.changes import changing, post

Status = Generation.Status

ERASED_TITLE = "Copy of an erased conversation"
NOTICE = (
    "An admin has erased the work of the person whose scene this was copied from. {layers} and {files} that "
    "came from it, or were made from it, are gone, with the assistant’s replies, which could quote them. "
    "Your own messages, files and other layers remain."
)


def find(scope: Scope, found: Part) -> Part:
    """A conversation that has changed since `scope.before` is in use, and stays."""
    own = Conversation.objects.order_by()
    if scope.before:
        own = own.filter(updated__lt=scope.before)
    if scope.user_id is not None:
        own = own.filter(owner=scope.user_id)
    part = Part([partial(_delete, id) for id in own.values_list("id", flat=True)])
    for fork in lineage.forks_of(scope):
        part.generations |= fork.generations
        part.events |= fork.events
        if not fork.is_cleaned:
            part.removals.append(partial(_clean, fork, scope))
            part.copies.update(
                {
                    "forks": 1,
                    "layer versions in forks": len(fork.generations),
                    "files in forks": len(fork.uploads),
                }
            )
    return part


def _delete(id: UUID) -> None:
    # With the lock, a change under way ends first, and a job's next one finds that its row has gone.
    if conversation := rows.LOCKED_CONVERSATION.first(id):
        # Or the record would show them as under way for ever.
        for generation in conversation.generations.filter(status__in=[Status.PROPOSED, Status.RUNNING]):
            generations.halt(generation)
        conversation.delete()


def _clean(fork: lineage.Fork, scope: Scope) -> None:
    if rows.LOCKED_CONVERSATION.first(fork.id):
        with changing(fork.id, carry=False) as conversation:
            _take_out(conversation, fork)
    record(lineage.CLEANED, conversation=fork.id, user_id=scope.user_id)


def _take_out(conversation: Conversation, fork: lineage.Fork) -> None:
    # What is running has the files' first rows in its prompt.
    for generation in conversation.generations.filter(status__in=[Status.PROPOSED, Status.RUNNING]):
        if generation.status == Status.RUNNING or generation.id in fork.generations:
            generations.halt(generation)
    versions = list(conversation.generations.filter(id__in=fork.generations))
    for version in versions:
        version.displaced = None
        scenes.withdraw(conversation, version)
    conversation.generations.filter(id__in=fork.generations).delete()
    conversation.generations.filter(displaced__in=fork.generations).update(displaced=None)
    conversation.generations.filter(successor__in=fork.generations).update(successor=None)
    files = conversation.uploads.filter(id__in=fork.uploads).delete()[0]
    conversation.messages.exclude(role=Message.Role.USER).filter(generation=None).delete()
    conversation.messages.update(context=None)
    if conversation.title.startswith("Copy of "):
        conversation.title = ERASED_TITLE
    counts = {
        "layers": _count(len({each.layer for each in versions}), "layer"),
        "files": _count(files, "file"),
    }
    post(conversation, Message.Role.NOTICE, NOTICE.format(**counts), action={"name": "erased", "args": {}})


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
