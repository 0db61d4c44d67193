"""The workspace's part in `audit erase`."""

from datetime import datetime

from workspace.models import Conversation


def erase(*, before: datetime | None, user_id: int | None) -> None:
    """Deletes whole conversations, files included. One changed since `before` is in use, and stays."""
    doomed = Conversation.objects.all()
    if before:
        doomed = doomed.filter(updated__lt=before)
    if user_id is not None:
        doomed = doomed.filter(owner=user_id)
    for conversation in doomed.only("id"):
        conversation.delete()
