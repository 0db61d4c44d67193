"""Carries a form through the login page when its sender's login has ended, so that no text is lost."""

import json
from collections.abc import Callable
from typing import Any

from django.contrib.auth import middleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from editing.repeats import TOKEN, is_page_form
from team import keys
from team.people.logins import LoginForm

FIELD = "unsent"
LOGGED_OUT = "You have been logged out. What you typed is kept: save it, and you can log in again."


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        """The CSRF check has passed by now, so the form came from one of our own pages."""
        if request.headers.get("X-Requested-With") == "fetch":
            return JsonResponse({"detail": LOGGED_OUT}, status=403)
        if not is_page_form(request):
            return super().handle_no_permission(request, view_func)
        unsent = {
            "action": request.get_full_path(),
            "fields": _kept(request),
            "had_files": bool(request.FILES),
        }
        context = {"form": LoginForm(request, label_suffix=""), FIELD: keys.seal(FIELD, json.dumps(unsent))}
        return _private(render(request, "registration/login.html", context, status=403))


def offer(request: HttpRequest) -> HttpResponse | None:
    """After the login, a page that asks before it sends the form, as someone else may have logged in."""
    if not (text := keys.unseal(FIELD, request.POST.get(FIELD, ""))):
        return None
    return _private(render(request, "registration/resume.html", json.loads(text)))


def _kept(request: HttpRequest) -> list[tuple[str, str]]:
    """Whoever logs in next can read these, so passwords are left out and an API key stays sealed."""
    sent = request.POST.copy()
    if key := sent.get("api_key", "").strip():
        sent["api_key"], sent["typed_key"] = "", keys.seal(keys.TYPED_KEY, key)
    wanted = (name for name in sent if name != TOKEN and "password" not in name)
    return [(name, value) for name in wanted for value in sent.getlist(name)]


def _private(response: HttpResponse) -> HttpResponse:
    add_never_cache_headers(response)
    return response
