"""Who may see what. Another person's ids answer as if they did not exist."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from rest_framework.generics import get_object_or_404

from workspace.models import Conversation, Generation

REVIEW = "audit.review"


def conversations(user: User, share: str = "") -> QuerySet[Conversation]:
    return Conversation.objects.filter(_readable(user, share)).defer("undo", "redo")


def conversation(user: User, id: Any, share: str = "") -> Conversation:
    return get_object_or_404(conversations(user, share).select_related("owner"), pk=id)


def generations(user: User, share: str = "") -> QuerySet[Generation]:
    return Generation.objects.filter(_readable(user, share, "conversation__")).defer("source", "artifact")


def generation(user: User, id: Any, share: str = "") -> Generation:
    return get_object_or_404(generations(user, share), pk=id)


def generation_to_decide(user: User, id: Any) -> Generation:
    """Reviewers can reach anyone's; `approvals` says whether they may decide it."""
    return get_object_or_404(Generation.objects.all() if user.has_perm(REVIEW) else generations(user), pk=id)


def _readable(user: User, share: str, prefix: str = "") -> Q:
    """The user's own conversations, and the one that a share token opens."""
    own = Q((f"{prefix}owner", user))
    return own | Q((f"{prefix}share_token", share)) if share.isascii() and share.isalnum() else own
