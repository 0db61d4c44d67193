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
from django.urls import URLPattern
from django.utils import timezone
from django.views.decorators.http import require_POST

from audit.record import record
from team import accounts, budgets, changes, limits, roles
from team.admin.base import AdminsOnly
from team.models import Allowance, Person, Spend

SPENT = ("tokens", "cost", "unpriced_tokens")


class PersonForm(forms.ModelForm):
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
            "is_active": "Turning this off logs them out at once and stops their tokens.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["roles"] = roles.of(self.instance)

    def clean_username(self) -> str:
        if User.objects.filter(username__iexact=self.cleaned_data["username"]).exists():
            raise forms.ValidationError("Someone has that username already.")
        return self.cleaned_data["username"]


class AllowanceInline(admin.StackedInline):
    model = Allowance
    can_delete = False
    verbose_name_plural = "own limits"
    template = "team/admin/allowance.html"


class PersonAdmin(AdminsOnly):
    form = PersonForm
    change_form_template = "team/admin/person.html"
    list_display = ["username", "full_name", "role", "status", "last_login", "tokens_used", "cost"]
    search_fields = ["username", "first_name", "last_name", "email"]
    ordering = ["username"]
    actions = None

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        return ["username", "first_name", "last_name", "email", "roles", *(["is_active"] if obj else [])]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> Any:
        # The record knows people by this name.
        return ["username"] if obj else []

    def get_inlines(self, request: Any, obj: Any = None) -> Any:
        return [AllowanceInline] if obj else []

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        spend = Spend.objects.filter(month=budgets.this_month(), user_id=OuterRef("pk"))
        spent = {f"spent_{name}": Subquery(spend.values(name)) for name in SPENT}
        return super().get_queryset(request).prefetch_related("groups").annotate(**spent)

    def get_urls(self) -> list[URLPattern]:
        return [self.action_url("<int:pk>/link/", require_POST(self.new_link), "link"), *super().get_urls()]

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

    def save_formset(self, request: Any, form: Any, formset: Any, change: bool) -> None:
        formset.save()
        own = formset.forms[0]
        before, after = (
            {name: data.get(name) for name in limits.PERSONAL} for data in (own.initial, own.cleaned_data)
        )
        if changed := changes.between(before, after):
            record("policy.changed", actor=request.user, username=form.instance.username, changes=changed)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """A summary only: Django's list would show the titles of private conversations, and be endless."""
        _, counts, needed, protected = super().get_deleted_objects(objs, request)
        return [str(person) for person in objs], counts, needed, protected

    def delete_model(self, request: Any, obj: Person) -> None:
        accounts.remove(obj, actor=request.user)

    def response_add(self, request: Any, obj: Person, post_url_continue: Any = None) -> HttpResponse:
        return self._link_page(request, obj)

    def new_link(self, request: Any, pk: int) -> HttpResponse:
        person = get_object_or_404(Person, pk=pk)
        if person == request.user:
            messages.error(request, "Change your own password on your account page.")
        elif not person.is_active:
            messages.error(request, "Make this person active first.")
        else:
            accounts.reset(person, actor=request.user)
            return self._link_page(request, person)
        return redirect("admin:team_person_change", pk)

    def _link_page(self, request: Any, person: Person) -> HttpResponse:
        return self.page(
            request,
            "team/admin/link.html",
            title=f"A one-time link for {person.username}",
            link=request.build_absolute_uri(accounts.invitation_path(person)),
            expires=timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT),
        )

    def _keeping_an_admin(self, view: Any, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except accounts.LastAdmin as error:
            messages.error(request, str(error))
            return redirect(request.path)
