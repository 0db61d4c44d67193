from typing import Any

from django.contrib import messages
from django.forms.models import model_to_dict
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from audit.record import record
from team import changes, connection_test, connections, keys, policy
from team.admin.base import AdminsOnly
from team.admin.connection_form import ConnectionForm
from team.models import Connection, TeamPolicy


class ConnectionAdmin(AdminsOnly):
    form = ConnectionForm
    change_form_template = "team/admin/connection.html"
    change_list_template = "team/admin/connections.html"
    delete_confirmation_template = "team/admin/delete_connection.html"
    list_display = ["name", "provider", "model", "key", "test"]
    actions = None

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        removal = ["remove_key"] if obj and obj.encrypted_key else []
        access = ["base_url", "region", "api_key", "typed_key", *removal]
        return ["name", "provider", "model", *access, "effort", "base_model", "input_price", "output_price"]

    def get_urls(self) -> list[URLPattern]:
        test = require_POST(self.test_view)
        return [
            self.action_url("test/", test, "test_environment"),
            self.action_url("<int:pk>/test/", test, "test"),
            *super().get_urls(),
        ]

    def key(self, connection: Connection) -> str:
        key = keys.decrypt(connection.encrypted_key)
        return "Unreadable: enter it again" if key is None else "Stored" if key else "None"

    def test(self, connection: Connection) -> str:
        button = '<button class="button" formaction="{}" aria-label="Test {}">Test</button>'
        return format_html(button, reverse("admin:team_test", args=[connection.pk]), connection.name)

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        row = TeamPolicy.load()
        in_use = {purpose: connections.chosen(purpose, row) for purpose in connections.PURPOSES}
        context = {
            "title": "Model connections",
            "in_use": in_use,
            "environment": connections.from_environment(),
        }
        return super().changelist_view(request, context)

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().changeform_view(request, *args, **kwargs)
        # The test runs after the save has committed, so that a slow model holds up no other write.
        if (
            "_test" in request.POST
            and isinstance(response, HttpResponseRedirect)
            and hasattr(request, "saved")
        ):
            return self.test_view(request, request.saved.pk)
        return response

    def test_view(self, request: Any, pk: int | None = None) -> HttpResponse:
        if pk is None:
            endpoint = connections.from_environment()
        else:
            endpoint = connections.from_connection(get_object_or_404(Connection, pk=pk))
        if endpoint:
            report = connection_test.run(endpoint, actor=request.user)
            message = render_to_string("team/admin/connection_test.html", {"report": report})
            messages.add_message(request, messages.SUCCESS if report.passed else messages.ERROR, message)
        return redirect("admin:team_connection_changelist")

    def save_model(self, request: Any, obj: Connection, form: Any, change: bool) -> None:
        before = Connection.objects.filter(pk=obj.pk).first()
        obj.save()
        request.saved = obj
        changed = changes.between(_facts(before) if before else {}, _facts(obj))
        if obj.encrypted_key != (old := before.encrypted_key if before else ""):
            changed["key"] = ["stored" if old else None, "a new one" if obj.encrypted_key else None]
        if changed:
            record(
                "model.changed" if change else "model.added",
                actor=request.user,
                name=obj.name,
                changes=changed,
            )
        if not connections.configured():
            chosen = {"chat_connection": obj, "generation_connection": obj}
            TeamPolicy.objects.update_or_create(pk=1, defaults=chosen)
            record("policy.changed", actor=request.user, changes={name: [None, obj.name] for name in chosen})
            messages.info(request, "The team had no model, so this one now serves chat and generation.")
            policy.announce()

    def render_delete_form(self, request: Any, context: dict[str, Any]) -> HttpResponse:
        successors = connections.successors(context["object"])
        return super().render_delete_form(request, context | {"successors": successors})

    def delete_model(self, request: Any, obj: Connection) -> None:
        successors = connections.successors(obj)
        obj.delete()
        record("model.removed", actor=request.user, name=obj.name, model=obj.model, served=list(successors))
        for purpose, endpoint in successors.items():
            messages.warning(
                request, f"{purpose.capitalize()} now uses {endpoint.name if endpoint else 'no model'}."
            )
        policy.announce()


def _facts(connection: Connection) -> dict[str, Any]:
    return model_to_dict(connection, exclude=["id"])
