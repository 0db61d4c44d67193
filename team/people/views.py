"""Logging in and out, joining by a link, and the account page."""

from typing import Any, cast

from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from audit.record import record
from team import keys, limits, roles
from team.models import TeamPolicy
from team.people import accounts, sessions, tokens, unsent_forms
from team.people.forms import PasswordForm, TokenForm, shorten_help
from team.people.logins import LoginForm, address_of
from team.spending import budgets

NEW_TOKEN = "new token"


@method_decorator(login_not_required, name="dispatch")
class Login(auth_views.LoginView):
    form_class = LoginForm
    redirect_authenticated_user = True

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = super().dispatch(request, *args, **kwargs)
        return (request.user.is_authenticated and unsent_forms.offer(request)) or response

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {
            unsent_forms.FIELD: self.request.POST.get(unsent_forms.FIELD)
        }

    def get_form_kwargs(self) -> dict[str, Any]:
        return {**super().get_form_kwargs(), "label_suffix": ""}

    def form_valid(self, form: Any) -> HttpResponse:
        record("account.login", actor=form.get_user(), address=address_of(self.request))
        return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            response.status_code = 429
            response["Retry-After"] = form.non_field_errors().as_data()[0].params["wait"]
        return response


@method_decorator(login_not_required, name="dispatch")
class AdminLogin(Login):
    """Stands in for the admin's own login, which has no throttle."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated and not request.user.is_staff:
            raise PermissionDenied
        return super().dispatch(request, *args, **kwargs)


@method_decorator(login_not_required, name="dispatch")
class Logout(auth_views.LogoutView):
    next_page = "team:login"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        user = _user(request)
        response = super().post(request, *args, **kwargs)
        if user.is_authenticated:
            record("account.logout", actor=user)
            sessions.recheck(user.pk)
        return response


class Join(auth_views.PasswordResetConfirmView):
    """The page at which someone with a one-time link chooses a password."""

    template_name = "registration/join.html"
    token_generator = accounts.invitations
    post_reset_login = True
    success_url = "/"

    def get_user(self, uidb64: str) -> Any:
        user = cast(User | None, super().get_user(uidb64))
        return user if user and user.is_active and not user.has_usable_password() else None

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.label_suffix = ""
        shorten_help(form)
        return form

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        # Of two people who submit the same link at once, only one still finds the old password.
        if not User.objects.select_for_update().filter(pk=form.user.pk, password=form.user.password):
            return redirect(self.request.path)
        response = super().form_valid(form)
        record("account.joined", actor=form.user, address=address_of(self.request))
        return response


@require_safe
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    return _account_page(request, secret=keys.unseal(NEW_TOKEN, request.session.pop(NEW_TOKEN, "")))


@require_POST
@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(request, request.POST)
    if not form.is_valid():
        return _account_page(request, password_form=form)
    with transaction.atomic():
        user = form.save()
        auth.update_session_auth_hash(request, user)
        record("account.password_changed", actor=_user(request))
        sessions.recheck(user.pk)
    messages.success(request, "Your password is changed, and your other browsers are logged out.")
    return redirect("team:account")


@require_POST
def create_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if form.is_valid():
        try:
            _, secret = tokens.create(_user(request), form.cleaned_data["name"])
            # The token is shown after a redirect, so that a reload does not make another.
            request.session[NEW_TOKEN] = keys.seal(NEW_TOKEN, secret)
            return redirect("team:account")
        except limits.LimitExceeded as error:
            form.add_error("name", str(error))
    return _account_page(request, token_form=form)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    if token := _user(request).tokens.filter(pk=pk).first():
        tokens.revoke(token)
        messages.success(request, f"The token “{token.name}” is revoked.")
    else:
        messages.info(request, "You have no such token any more.")
    return redirect("team:account")


def _account_page(request: HttpRequest, **context: Any) -> HttpResponse:
    user = _user(request)
    own, spend = limits.of(user, TeamPolicy.load()), budgets.spent(user.pk)
    page = {
        "role": roles.label(user),
        "limits": own,
        "spend": spend,
        "left": {
            "tokens": max(0, (own.token_budget or 0) - spend.tokens),
            "cost": max(0, (own.cost_budget or 0) - spend.cost),
        },
        "tokens": user.tokens.all(),
        "password_form": PasswordForm(request),
        "token_form": TokenForm(),
    }
    return render(request, "team/account.html", page | context)


def _user(request: HttpRequest) -> User:
    """The logged-in user. The middleware has already turned away anyone else."""
    return cast(User, request.user)
