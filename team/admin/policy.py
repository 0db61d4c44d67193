from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html

from audit.record import record
from codegen.options import SETTABLE, setting_name
from codegen.origins import origin_of
from editing.forms import EditForm
from team import changes, connections, limits, policy
from team.admin import fields
from team.admin.base import AdminsOnly
from team.models import TeamPolicy
from team.spending import budgets

OPTIONS = tuple(option.name for option in SETTABLE if option.name != "allowed_origins")
NO_LIMIT = "An empty field is no limit. Budgets start again on the first of each month."


class BasePolicyForm(EditForm):
    enabled_tools = forms.MultipleChoiceField(
        choices=[
            (tool, f"{purpose[0].upper()}{purpose[1:]} ({tool})") for tool, purpose in policy.TOOLS.items()
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    base_maps = fields.BaseMapsField(
        required=False,
        help_text="One a line: Name | https://host/{z}/{x}/{y}.png | Credit. Their origins become allowed.",
    )

    class Meta:
        help_texts = {
            "reviewer_approval": (
                "Nobody, not even an admin, can then approve their own request, and a repair waits for a "
                "reviewer too. Work that uses no model needs no approval: uploads, pasted or edited source, "
                "examples and forks."
            ),
            "approval_hours": "A request that nobody has answered by then expires.",
            "storage_gigabytes": "What a member's files and layers may take, after compression.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        row = self.instance
        self.initial.update(
            {name: fields.NOTHING if value == "" else value for name, value in row.overrides.items()}
        )
        self.initial["enabled_tools"] = _tools(row)
        options = policy.effective(row).options
        for option in SETTABLE:
            value, source = (
                fields.show(getattr(options, option.name)),
                fields.source_of(option, row.overrides),
            )
            self._explain(option.name, option.metadata["summary"], value, source)
        inherited = "the default" if settings.ENABLED_CESIUM_TOOLS is None else "ENABLED_CESIUM_TOOLS"
        source = inherited if row.enabled_tools is None else "set here"
        self._explain("enabled_tools", "", fields.show(_tools(row)), source)
        for purpose in connections.PURPOSES:
            endpoint, name = connections.chosen(purpose, row), f"{purpose}_connection"
            source = "set here" if getattr(row, name) else "not set here"
            self._explain(name, "", endpoint.name if endpoint else "no model", source)
        team = budgets.spent()
        self.fields["team_token_budget"].help_text = f"Used this month: {team.tokens:,}"
        cost = render_to_string("team/cost.html", {"spend": team})
        self.fields["team_cost_budget"].help_text = f"Used this month: {cost}"

    def clean_allowed_origins(self) -> list[str] | None:
        entries = self.cleaned_data["allowed_origins"]
        if wrong := [entry for entry in entries or () if not policy.is_origin(entry)]:
            raise forms.ValidationError(f"“{wrong[0]}” is not an origin such as https://tiles.example.com.")
        return entries and [origin_of(entry if "://" in entry else f"https://{entry}") for entry in entries]

    def clean_enabled_tools(self) -> list[str] | None:
        """The environment's own choice is no override, so that later changes to it still apply."""
        chosen = self.cleaned_data["enabled_tools"]
        return None if set(chosen) == set(_tools(TeamPolicy())) else chosen

    def save(self, commit: bool = True) -> TeamPolicy:
        data, row = self.cleaned_data, self.instance
        row.overrides = {
            option.name: data[option.name] for option in SETTABLE if data[option.name] is not None
        }
        row.enabled_tools, row.base_maps = data["enabled_tools"], data["base_maps"]
        return super().save(commit)

    def _explain(self, name: str, summary: str, value: str, source: str) -> None:
        text = format_html("{} In force: <strong>{}</strong> ({}).", summary.replace("`", ""), value, source)
        self.fields[name].help_text = text


PolicyForm = type(
    "PolicyForm", (BasePolicyForm,), {option.name: fields.override_field(option) for option in SETTABLE}
)


class PolicyAdmin(AdminsOnly):
    form = PolicyForm
    change_form_template = "team/admin/policy.html"
    fieldsets = [
        ("Models", {"fields": ["chat_connection", "generation_connection"]}),
        ("Approval", {"fields": ["reviewer_approval", "approval_hours"]}),
        (
            "Limits for each person",
            {"fields": [*limits.PERSONAL, "storage_gigabytes"], "description": NO_LIMIT},
        ),
        ("Budgets for the whole team", {"fields": ["team_token_budget", "team_cost_budget"]}),
        ("Tools and maps", {"fields": ["enabled_tools", "allowed_origins", "base_maps"]}),
        (
            "Generation",
            {
                "fields": OPTIONS,
                "description": "An empty field follows the environment. “none” empties a text or a list.",
            },
        ),
    ]

    def has_add_permission(self, request: Any) -> bool:
        return False

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        """A plain choice of connection, without the admin's pop-ups for editing it."""
        if db_field.is_relation:
            return db_field.formfield(empty_label="The environment's")
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> TeamPolicy:
        TeamPolicy.objects.get_or_create(pk=1)
        return super().get_object(request, "1")

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        """Shows the policy itself, since there is only one."""
        return self.change_view(request, "1", extra_context={"title": "Team policy", "subtitle": None})

    def save_model(self, request: Any, obj: TeamPolicy, form: Any, change: bool) -> None:
        changed = changes.between(_facts(TeamPolicy.load()), _facts(obj))
        obj.save()
        if changed:
            record("policy.changed", actor=request.user, changes=changed)
            policy.announce()

    def response_change(self, request: Any, obj: TeamPolicy) -> HttpResponse:
        messages.success(request, "The policy is saved, and applies at once.")
        return redirect("admin:team_teampolicy_changelist")


def _tools(row: TeamPolicy) -> list[str]:
    enabled = policy.effective(row).enabled_tools
    return [tool for tool in policy.TOOLS if enabled is None or tool in enabled]


def _facts(row: TeamPolicy) -> dict[str, Any]:
    chosen = {"chat_connection": row.chat_connection, "generation_connection": row.generation_connection}
    return {
        **model_to_dict(row),
        **{name: connection and connection.name for name, connection in chosen.items()},
        **{setting_name(name): value for name, value in row.overrides.items()},
    }
