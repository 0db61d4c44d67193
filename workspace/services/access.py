"""Who may see what. Another person's ids answer as if they did not exist."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404
from django.utils.crypto import constant_time_compare
from rest_framework.generics import get_object_or_404

from audit.models import MAY_REVIEW
from workspace.models import Conversation, Dataset, Generation


def conversation(user: User, id: Any, share: str = "") -> Conversation:
    """One of the user's own, or the one that a share token opens."""
    return _opened(_existing(Conversation.objects.all(), id), user, share)


def generations(user: User) -> QuerySet[Generation]:
    return Generation.whole().filter(conversation__owner=user)


def generation(user: User, id: Any, share: str = "") -> Generation:
    found = _existing(Generation.whole().select_related("conversation"), id)
    _opened(found.conversation, user, share)
    return found


def generation_to_change(user: User, id: Any) -> Generation:
    """One of the user's own, without its related rows, which `changing_item` reads under the lock."""
    return _existing(Generation.objects.filter(conversation__owner=user), id)


def generation_to_decide(user: User, id: Any) -> Generation:
    """Reviewers can reach anyone's; `approvals` says whether they may decide it."""
    return (
        _existing(Generation.objects.all(), id)
        if user.has_perm(MAY_REVIEW)
        else generation_to_change(user, id)
    )


def dataset(conversation: Conversation, id: Any) -> Dataset:
    return _existing(conversation.datasets.all(), id)


def _opened(conversation: Conversation, user: User, share: str) -> Conversation:
    if conversation.owner_id == user.pk:
        conversation.owner = user
    elif not (share and constant_time_compare(share, conversation.share_token)):
        raise Http404
    return conversation


def _existing(rows: QuerySet[Any], id: Any) -> Any:
    try:
        return get_object_or_404(rows, id=id)
    except Http404:
        # Django's message names the table, which would tell a missing id from another person's.
        raise Http404 from None
