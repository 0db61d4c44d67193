"""The workspace's part in `audit erase`: whole conversations, and a person's share in others' forks."""

from functools import partial

from audit.erasure import Part, Scope
from audit.record import record
from workspace.models import Conversation, DatasetVersion, Generation, Message
from workspace.services import conversations
from workspace.services.changes import changing, locked, post_removal
from workspace.services.erasure import lineage
from workspace.services.generations import lifecycle
from workspace.services.layers import versions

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
    part = Part([partial(conversations.remove, id) for id in own.values_list("id", flat=True)])
    for fork in lineage.forks_of(scope):
        part.generations |= fork.generations
        part.events |= fork.events
        if not fork.is_cleaned:
            part.removals.append(partial(_clean, fork, scope))
            part.copies.update(
                {
                    "forks": 1,
                    "layer versions in forks": len(fork.generations),
                    "files in forks": len(fork.files),
                }
            )
    return part


def _clean(fork: lineage.Fork, scope: Scope) -> None:
    if locked(fork.id).first():
        with changing(fork.id, carry=False) as conversation:
            _take_out(conversation, fork)
    record(lineage.CLEANED, conversation=fork.id, user_id=scope.user_id)


def _take_out(conversation: Conversation, fork: lineage.Fork) -> None:
    # A running generation has the files' first rows in its prompt.
    for generation in conversation.generations.filter(status__in=Generation.UNFINISHED):
        if generation.status == Status.RUNNING or generation.id in fork.generations:
            lifecycle.halt(generation)
    layers = set(conversation.generations.filter(id__in=fork.generations).values_list("layer", flat=True))
    versions.delete(conversation, fork.generations)
    DatasetVersion.objects.filter(id__in=fork.files).delete()
    for dataset in conversation.datasets.filter(current=None):
        if own := dataset.versions.last():
            dataset.change(current=own)
        else:
            dataset.delete()
    conversation.messages.exclude(role=Message.Role.USER).filter(generation=None).delete()
    conversation.messages.update(context=None)
    if conversation.title.startswith("Copy of "):
        conversation.title = ERASED_TITLE
    counts = {"layers": _count(len(layers), "layer"), "files": _count(len(fork.files), "file")}
    post_removal(conversation, NOTICE.format(**counts))


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
