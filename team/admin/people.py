import json
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, resolve
from django.utils import timezone
from django.utils.formats import date_format

from audit.record import record
from editing.forms import EditForm
from team import changes, keys, limits, roles
from team.admin.base import AdminsOnly
from team.models import Allowance, Person, Spend
from team.people import accounts
from team.spending import budgets

SPENT = ("tokens", "cost", "unpriced_tokens")
LINK = "latest link"


class PersonForm(EditForm):
    roles = forms.MultipleChoiceField(
        choices=[(role, role.capitalize()) for role in roles.ALL],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Everyone is a member. A reviewer also reads everyone's generations and approves others' "
        "requests. A skill editor edits skills, the CZML schema and evals. An admin can do everything.",
    )

    class Meta:
        field_classes = {"username": UsernameField}
        help_texts = {
            "username": "Letters, digits and @.+-_ only. It cannot be changed later.",
            "is_active": "Turning this off ends their logins, tokens and link for good.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["roles"] = roles.of(self.instance)
            self.initial.update(
                Allowance.objects.filter(user=self.instance).values(*limits.PERSONAL).first() or {}
            )

    def clean_username(self) -> str:
        if User.objects.filter(username__iexact=self.cleaned_data["username"]).exists():
            raise forms.ValidationError("Someone has that username already.")
        return self.cleaned_data["username"]


class PersonAdmin(AdminsOnly):
    form = type("PersonForm", (PersonForm,), forms.fields_for_model(Allowance, limits.PERSONAL))
    change_form_template = "team/admin/person.html"
    list_display = ["username", "full_name", "role", "status", "last_login", "tokens_used", "cost"]
    search_fields = ["username", "first_name", "last_name", "email"]
    ordering = ["username"]
    actions = None

    def get_fieldsets(self, request: Any, obj: Any = None) -> Any:
        fields = ["username", "first_name", "last_name", "email", "roles"]
        if not obj:
            return [(None, {"fields": fields})]
        own_limits = {"fields": limits.PERSONAL, "description": "An empty field follows the team's policy."}
        return [(None, {"fields": [*fields, "is_active"]}), ("Own limits", own_limits)]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> Any:
        # A username cannot be changed, because the record knows people by it.
        return ["username"] if obj else []

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        spend = Spend.objects.filter(month=budgets.this_month(), user_id=OuterRef("pk"))
        spent = {f"spent_{name}": Subquery(spend.values(name)) for name in SPENT}
        return super().get_queryset(request).prefetch_related("groups").annotate(**spent)

    def get_urls(self) -> list[URLPattern]:
        return [self.action_url("<int:pk>/link/", self.link_view, "link"), *super().get_urls()]

    @admin.display(description="name", ordering="last_name")
    def full_name(self, person: Person) -> str:
        return person.get_full_name()

    def role(self, person: Person) -> str:
        return roles.label(person)

    def status(self, person: Person) -> str:
        if not person.is_active:
            return "Deactivated"
        return "Active" if person.has_usable_password() else "Invited"

    @admin.display(description="month's tokens", ordering="spent_tokens")
    def tokens_used(self, person: Any) -> str:
        return f"{person.spent_tokens or 0:,}"

    @admin.display(description="month's cost", ordering="spent_cost")
    def cost(self, person: Any) -> str:
        spend = {name: getattr(person, f"spent_{name}") or 0 for name in SPENT}
        return render_to_string("team/cost.html", {"spend": spend})

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._keeping_an_admin(super().changeform_view, request, *args, **kwargs)

    def delete_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._keeping_an_admin(super().delete_view, request, *args, **kwargs)

    def save_model(self, request: Any, obj: Person, form: Any, change: bool) -> None:
        save = accounts.update if change else accounts.add
        save(obj, role_names=form.cleaned_data["roles"], actor=request.user)
        if obj == request.user and not obj.is_active:
            request.session.flush()
        before, after = (
            {name: data.get(name) for name in limits.PERSONAL} for data in (form.initial, form.cleaned_data)
        )
        if changed := changes.between(before, after):
            Allowance.objects.update_or_create(user=obj, defaults=after)
            record("policy.changed", actor=request.user, username=obj.username, changes=changed)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """A summary only: Django's list would show the titles of private conversations, and be endless."""
        _, counts, needed, protected = super().get_deleted_objects(objs, request)
        return [str(person) for person in objs], counts, needed, protected

    def delete_model(self, request: Any, obj: Person) -> None:
        accounts.remove(obj, actor=request.user)

    def response_add(self, request: Any, obj: Person, post_url_continue: Any = None) -> HttpResponse:
        return self._issue_link(request, obj)

    def link_view(self, request: Any, pk: int) -> HttpResponse:
        """A POST makes a new link, and a GET shows the one just made, so that a reload changes nothing."""
        person = get_object_or_404(Person, pk=pk)
        if request.method != "POST":
            return self._link_page(request, person)
        if person == request.user:
            messages.error(request, "Change your own password on your account page.")
        elif not person.is_active:
            messages.error(request, "Make this person active first.")
        else:
            accounts.reset(person, actor=request.user)
            return self._issue_link(request, person)
        return redirect("admin:team_person_change", pk)

    def _issue_link(self, request: Any, person: Person) -> HttpResponse:
        expires = timezone.localtime() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
        link = {"link": accounts.invitation_path(person), "expires": date_format(expires, "j F Y, H:i T")}
        request.session[LINK] = keys.seal(LINK, json.dumps(link))
        return redirect("admin:team_link", person.pk)

    def _link_page(self, request: Any, person: Person) -> HttpResponse:
        made = json.loads(keys.unseal(LINK, request.session.get(LINK, "")) or "{}")
        if not (made and accounts.invitations.check_token(person, resolve(made["link"]).kwargs["token"])):
            news = (
                "has chosen a password" if person.has_usable_password() else "has no link that can be shown"
            )
            messages.info(request, f"This person {news}.")
            return redirect("admin:team_person_change", person.pk)
        title, link = f"A one-time link for {person.username}", request.build_absolute_uri(made["link"])
        return self.page(request, "team/admin/link.html", title=title, link=link, expires=made["expires"])

    def _keeping_an_admin(self, view: Any, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except accounts.LastAdmin as error:
            messages.error(request, str(error))
            return redirect(request.path)
