"""The sockets. Each action validates, calls the service that REST calls, and serialises."""

from typing import Any

from django.contrib.auth.models import User
from django.http import Http404
from django.urls import path

from audit.models import MAY_REVIEW
from workspace import announce, rows
from workspace.api import inputs
from workspace.api.inputs import validated
from workspace.api.outputs import GenerationOut, MessageOut, render
from workspace.models import Conversation, Generation
from workspace.services import access, approvals, conversations, generations, messages, outcomes, scenes
from workspace.sockets.base import SessionConsumer


class ConversationConsumer(SessionConsumer):
    def conversation(self, user: User) -> Conversation:
        return access.conversation(user, self.scope["url_route"]["kwargs"]["id"])

    def follow(self, user: User) -> str:
        return announce.group_of(self.conversation(user).id)

    def state(self) -> dict[str, Any]:
        return {"revision": rows.revision(self.scope["url_route"]["kwargs"]["id"])}

    def act(self, user: User, action: str, body: dict[str, Any]) -> Any:
        if action in ("approve", "reject", "outcome") or (
            action in ("stop", "retry") and body.get("generation")
        ):
            return render(GenerationOut, _on_generation(user, action, body))
        conversation = self.conversation(user)
        match action:
            case "message":
                return render(MessageOut, messages.send(conversation, **validated(inputs.NewMessage, body)))
            case "scene":
                return scenes.change(conversation, **validated(inputs.SceneChange, body))
            case "edit":
                return conversations.edit(conversation, **validated(inputs.ConversationEdit, body))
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
    generation = access.generation(user, str(body.get("generation")))
    match action:
        case "approve":
            return approvals.approve(generation, user, **validated(inputs.Approval, body))
        case "reject":
            return approvals.reject(generation, user, **validated(inputs.Rejection, body))
        case "outcome":
            return outcomes.report(generation, **validated(inputs.Outcome, body))
        case "stop":
            return generations.stop(generation)
    return approvals.retry(generation)


routes = [
    path("ws/conversations/<uuid:id>/", ConversationConsumer.as_asgi()),
    path("ws/approvals/", ApprovalsConsumer.as_asgi()),
]
