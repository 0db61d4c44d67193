from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.contrib.admin.widgets import AdminTextInputWidget
from django.forms.models import model_to_dict
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from audit.record import record
from codegen.llm.providers import DEFAULT_MODELS
from codegen.origins import origin_of
from team import changes, connections, keys, trial
from team.admin.base import AdminsOnly
from team.models import Connection, TeamPolicy

Provider = Connection.Provider


class ConnectionForm(forms.ModelForm):
    model = forms.CharField(
        max_length=150,
        required=False,
        widget=AdminTextInputWidget,
        help_text=f"The provider's name for it. If empty: {', '.join(DEFAULT_MODELS.values())}.",
    )
    api_key = forms.RegexField(
        r"^[!-~]+\Z",
        label="API key",
        required=False,
        strip=True,
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
        error_messages={"invalid": "A key has no spaces or special characters. Copy it again."},
        help_text="Stored encrypted and never shown again. Leave it empty to keep the stored one.",
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    class Meta:
        help_texts = {
            "name": "Your own label for this connection.",
            "base_url": "For a compatible server, such as http://localhost:8080/v1. Otherwise only if it is "
            "not at the provider's usual address.",
            "input_price": "US dollars for a million tokens. If empty, the listed price applies, if any.",
        }

    def clean_base_url(self) -> str:
        url = self.cleaned_data["base_url"]
        if url and (not origin_of(url) or urlsplit(url).query):
            raise forms.ValidationError(
                "Enter an http:// or https:// address, with no key or password in it."
            )
        return url

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        provider = data["provider"]
        data["model"] = data["model"].removeprefix(f"{provider}/") or DEFAULT_MODELS.get(provider, "")
        if not data["model"]:
            self.add_error("model", "Name the model.")
        if provider == Provider.COMPATIBLE and not data["base_url"]:
            self.add_error("base_url", "A compatible server needs its URL.")
        if (data["input_price"] is None) != (data["output_price"] is None):
            self.add_error("output_price", "Give both prices or neither.")
        if not self.errors:
            self._take_key(data)

    def _take_key(self, data: dict[str, Any]) -> None:
        connection = self.instance
        if data["api_key"] or data.get("remove_key"):
            connection.encrypted_key = keys.encrypt(data["api_key"])
        elif connection.encrypted_key and {"provider", "base_url"} & set(self.changed_data):
            # Or the key could be read by sending it to a server of one's own.
            self.add_error("api_key", "Enter the key again to use it at another address.")
        if data["provider"] in DEFAULT_MODELS and not (data["base_url"] or connection.encrypted_key):
            self.add_error("api_key", "This provider needs a key.")


class ConnectionAdmin(AdminsOnly):
    form = ConnectionForm
    change_form_template = "team/admin/connection.html"
    change_list_template = "team/admin/connections.html"
    list_display = ["name", "provider", "model", "key", "test"]
    actions = None

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        removal = ["remove_key"] if obj and obj.encrypted_key else []
        return ["name", "provider", "model", "base_url", "api_key", *removal, "input_price", "output_price"]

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
        # Only now that the save has committed, or a slow model would hold up every other write.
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
            worked, message = trial.run(endpoint, actor=request.user)
            messages.add_message(request, messages.SUCCESS if worked else messages.ERROR, message)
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

    def delete_model(self, request: Any, obj: Connection) -> None:
        obj.delete()
        record("model.removed", actor=request.user, name=obj.name, model=obj.model)


def _facts(connection: Connection) -> dict[str, Any]:
    return model_to_dict(connection, exclude=["id"])
