from typing import cast
from uuid import UUID

from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import ensure_csrf_cookie

from audit.models import MAY_REVIEW
from codegen.data import MAX_BYTES
from codegen.targets import TARGETS, Target
from workspace import offers
from workspace.globe.views import frame_url
from workspace.models import Conversation
from workspace.services import access


def home(request: HttpRequest, id: UUID | None = None) -> HttpResponse:
    return _workspace(request, access.conversation(cast(User, request.user), id) if id else None)


def shared(request: HttpRequest, token: str) -> HttpResponse:
    return _workspace(request, get_object_or_404(Conversation, share_token=token), token)


@permission_required(MAY_REVIEW, raise_exception=True)
@ensure_csrf_cookie
def approvals(request: HttpRequest) -> HttpResponse:
    boot = {"targets": [_described(target) for target in TARGETS.values()]}
    return render(request, "workspace/approvals.html", {"boot": boot})


@ensure_csrf_cookie
def _workspace(
    request: HttpRequest, conversation: Conversation | None, share: str | None = None
) -> HttpResponse:
    user = cast(User, request.user)
    boot = {
        "user": {"name": user.username, "is_admin": user.is_superuser},
        "conversation": conversation and conversation.id,
        "share": share,
        "policy": offers.current(),
        "frame_url": frame_url(request),
        "max_upload_bytes": MAX_BYTES,
        "targets": [_described(target) for target in TARGETS.values()],
    }
    return render(request, "workspace/workspace.html", {"boot": boot})


def _described(target: Target) -> dict[str, object]:
    names = {"kind": target.kind, "label": target.label, "tool": target.tool.name}
    return names | {"suffixes": target.suffixes, "language": target.languages[0]}
