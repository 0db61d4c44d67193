"""Adds pages of our own to a model's admin."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse


class PagesAdmin(admin.ModelAdmin):
    """Its rows change only through those pages, never through the admin's own forms."""

    def route(
        self, route: str, view: Callable[..., HttpResponse], name: str, needs: str = "view"
    ) -> URLPattern:
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not request.user.has_perm(f"skills_app.{needs}_{self.opts.model_name}"):
                raise PermissionDenied
            return view(request, **arguments)

        return path(
            route, self.admin_site.admin_view(guarded), name=f"skills_app_{self.opts.model_name}_{name}"
        )

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist_view, "changelist")]

    def url(self, name: str, *args: object) -> str:
        return reverse(f"admin:skills_app_{self.opts.model_name}_{name}", args=args)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(
            request, f"skills_app/{template}.html", context | {"is_nav_sidebar_enabled": False}
        )

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def number_in(values: QueryDict, key: str, default: int | None = None) -> int:
    try:
        return int(values.get(key, str(default)))
    except ValueError:
        raise BadRequest(f"`{key}` must be a number.") from None
