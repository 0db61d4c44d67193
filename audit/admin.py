"""The record in the admin, where nobody can change it."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from audit.listings import search
from audit.models import MAY_REVIEW, Event, EventQuerySet, Listing
from audit.review.timeline import MAX_EVENTS


class ReadOnlyAdmin(admin.ModelAdmin):
    actions = None
    ordering = ["-seq"]
    show_full_result_count = False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MAY_REVIEW)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["seq", "at", "type", "actor_name", "generation_id"]
    list_filter = ["type"]
    fields = ["seq", "at", "type", "actor_name", "generation_id", "conversation_id", "recorded", "hash"]

    def get_queryset(self, request: HttpRequest) -> EventQuerySet:
        return Event.objects.defer("content")

    def recorded(self, event: Event) -> str:
        return render_to_string("audit/parts/admin_events.html", {"events": [event]})


@admin.register(Listing)
class ListingAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "created", "user_name", "kind", "outcome", "attempts", "globe_ok", "review"]
    list_filter = ["outcome", "review"]
    search_fields = ["title"]
    fields = ["id", "created", "user_name", "kind", "model", "outcome", "tokens", "review", "events"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Listing], search_term: str
    ) -> tuple[QuerySet[Listing], bool]:
        return queryset.filter(search.matching(search_term)) if search_term else queryset, False

    def events(self, generation: Listing) -> str:
        events = Event.objects.of(generation.id).abridged()[:MAX_EVENTS]
        return render_to_string("audit/parts/admin_events.html", {"events": events})
