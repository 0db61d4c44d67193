"""The review pages. Members see their own generations; the rest is for reviewers."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from audit.models import MAY_REVIEW, Event, Listing, ListingQuerySet, Review
from audit.review import charts, verdicts
from audit.review.dashboard import Figures
from audit.review.filters import EventFilter, GenerationFilter, with_filters
from audit.review.timeline import MAX_FINDINGS, Timeline

PAGE_SIZE = 50
RANGES = {"7": "7 days", "30": "30 days", "90": "90 days", "365": "Year", "all": "All time"}

reviewers_only = permission_required(MAY_REVIEW, raise_exception=True)


@require_safe
def generation_list(request: HttpRequest) -> HttpResponse:
    filters = GenerationFilter(request.GET)
    if not request.user.has_perm(MAY_REVIEW):
        filters.hide("user")
    generations = Listing.objects.visible_to(request.user).order_by("-seq")
    return render(request, "audit/list.html", _listing(request, filters, generations))


@require_safe
@reviewers_only
def queue(request: HttpRequest) -> HttpResponse:
    filters = GenerationFilter(request.GET)
    filters.hide("review")
    context = _listing(request, filters, Listing.objects.queue())
    context["export_query"] = GenerationFilter(filters.chosen | {"review": "queued"}).query
    return render(request, "audit/queue.html", context)


def _listing(request: HttpRequest, filters: GenerationFilter, generations: ListingQuerySet) -> dict[str, Any]:
    filters.offer_names()
    page = Paginator(filters.apply(generations), PAGE_SIZE).get_page(request.GET.get("page"))
    return {"filters": filters, "page": page}


@require_safe
def generation_page(request: HttpRequest, id: UUID) -> HttpResponse:
    generation = get_object_or_404(Listing.objects.visible_to(request.user), pk=id)
    return _show(request, generation, verdicts.ReviewForm())


@require_POST
@reviewers_only
def review(request: HttpRequest, id: UUID) -> HttpResponse:
    generation = get_object_or_404(Listing, pk=id)
    form = verdicts.ReviewForm(request.POST)
    if not form.is_valid():
        return _show(request, generation, form, status=400)
    onward = _next_url(request, generation)
    try:
        verdicts.add(generation, reviewer=request.user, **form.cleaned_data)
    except verdicts.Unfinished as error:
        form.add_error(None, str(error))
        return _show(request, generation, form, status=409)
    messages.success(request, f"Recorded “{form.cleaned_data['verdict']}” for: {generation}")
    return redirect(
        with_filters(request, generation.get_absolute_url()) if "stay" in request.POST else onward
    )


@require_safe
@reviewers_only
def skip(request: HttpRequest, id: UUID) -> HttpResponse:
    return redirect(_next_url(request, get_object_or_404(Listing, pk=id)))


def _show(
    request: HttpRequest, generation: Listing, form: verdicts.ReviewForm, status: int = 200
) -> HttpResponse:
    context = {
        "generation": generation,
        "timeline": Timeline(generation),
        "first_findings": f":{MAX_FINDINGS}",
        "form": form,
        "verdicts": Review.choices,
        "query": GenerationFilter(request.GET).query,
    }
    return render(request, "audit/generation.html", context, status=status)


def _next_url(request: HttpRequest, generation: Listing) -> str:
    following = verdicts.next_after(generation, GenerationFilter(request.GET).apply(Listing.objects.all()))
    return with_filters(request, following.get_absolute_url() if following else reverse("audit:queue"))


@require_safe
@reviewers_only
def dashboard(request: HttpRequest) -> HttpResponse:
    days = request.GET["days"] if request.GET.get("days") in RANGES else "30"
    figures = Figures(None if days == "all" else int(days))
    context = {
        "figures": figures,
        "ranges": RANGES,
        "days": days,
        "volume": charts.volume(figures),
        "success": charts.success(figures),
        "latency": charts.latency(figures),
    }
    return render(request, "audit/dashboard.html", context)


@require_safe
@reviewers_only
def event_list(request: HttpRequest) -> HttpResponse:
    filters = EventFilter(request.GET)
    filters.offer_names()
    events = list(filters.apply(Event.objects.abridged())[: PAGE_SIZE + 1])
    older = events[PAGE_SIZE - 1].seq if len(events) > PAGE_SIZE else None
    return render(
        request, "audit/events.html", {"filters": filters, "events": events[:PAGE_SIZE], "older": older}
    )


@require_safe
@reviewers_only
def event_page(request: HttpRequest, seq: int) -> HttpResponse:
    return render(request, "audit/event.html", {"event": get_object_or_404(Event, seq=seq)})
