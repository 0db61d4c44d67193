"""Who may see what. Another person's ids answer as if they did not exist."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import QuerySet
from django.http import Http404
from django.utils.crypto import constant_time_compare

from audit.models import MAY_REVIEW
from storage.prepared import M, Prepared
from workspace import rows
from workspace.models import Conversation, Generation


def conversation(user: User, id: Any, share: str = "") -> Conversation:
    """One of the user's own, or the one that a share token opens."""
    found = _existing(rows.CONVERSATION, id)
    if found.owner_id == user.pk:
        found.owner = user
    elif not (share and constant_time_compare(share, found.share_token)):
        raise Http404
    return found


def generations(user: User) -> QuerySet[Generation]:
    return Generation.objects.filter(conversation__owner=user)


def generation(user: User, id: Any, share: str = "") -> Generation:
    found = _existing(rows.GENERATION, id)
    found.conversation = conversation(user, found.conversation_id, share)
    return found


def generation_to_decide(user: User, id: Any) -> Generation:
    """Reviewers can reach anyone's; `approvals` says whether they may decide it."""
    return _existing(rows.GENERATION, id) if user.has_perm(MAY_REVIEW) else generation(user, id)


def _existing(query: Prepared[M], id: Any) -> M:
    with suppress(ObjectDoesNotExist, ValidationError):
        return query.get(id)
    raise Http404
