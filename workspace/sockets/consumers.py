"""The sockets. Each action validates, calls the service that REST calls, and serialises."""

from typing import Any

from django.contrib.auth.models import User
from django.http import Http404
from django.urls import path

from audit.models import MAY_REVIEW
from workspace import announce, snapshots
from workspace.api import incoming
from workspace.api.incoming import validated
from workspace.api.outgoing import GenerationOut, MessageOut, render
from workspace.errors import Invalid
from workspace.models import Conversation, Generation
from workspace.services import access, conversations, messages
from workspace.services.generations import approvals, lifecycle, run_reports
from workspace.services.layers import scenes
from workspace.sockets.base import SessionConsumer


class ConversationConsumer(SessionConsumer):
    def conversation(self, user: User) -> Conversation:
        return access.conversation(user, self.scope["url_route"]["kwargs"]["id"])

    def follow(self, user: User) -> str:
        return announce.group_of(self.conversation(user).id)

    def state(self) -> dict[str, Any]:
        return {"revision": snapshots.revision(self.scope["url_route"]["kwargs"]["id"])}

    def act(self, user: User, action: str, body: dict[str, Any]) -> Any:
        if action in ("approve", "reject", "outcome") or (
            action in ("stop", "retry") and body.get("generation")
        ):
            return render(GenerationOut, _on_generation(user, action, body))
        conversation = self.conversation(user)
        match action:
            case "message":
                return render(MessageOut, messages.send(conversation, **validated(incoming.NewMessage, body)))
            case "scene":
                return scenes.change(conversation, **validated(incoming.SceneChange, body))
            case "edit":
                # Rebuilding layers would hold up the thread that every socket's actions share.
                if "scenario_time" in body:
                    raise Invalid("Change the scenario time over REST.")
                return conversations.edit(conversation, **validated(incoming.ConversationEdit, body))
            case "stop":
                return messages.stop_all(conversation)
            case "retry":
                return messages.retry_reply(conversation)
        return super().act(user, action, body)


class ApprovalsConsumer(SessionConsumer):
    def follow(self, user: User) -> str:
        if not user.has_perm(MAY_REVIEW):
            raise Http404
        return announce.APPROVALS


def _on_generation(user: User, action: str, body: dict[str, Any]) -> Generation:
    generation = access.generation_to_change(user, str(body.get("generation")))
    match action:
        case "approve":
            return approvals.approve(generation, user, **validated(incoming.Approval, body))
        case "reject":
            return approvals.reject(generation, user, **validated(incoming.Rejection, body))
        case "outcome":
            return run_reports.report(generation, **validated(incoming.Report, body))
        case "stop":
            return lifecycle.stop(generation)
    return approvals.retry(generation)


routes = [
    path("ws/conversations/<uuid:id>/", ConversationConsumer.as_asgi()),
    path("ws/approvals/", ApprovalsConsumer.as_asgi()),
]
