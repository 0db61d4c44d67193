from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from editing.admin import EditAdmin
from skills_app.admin.pages import PagesAdmin, number_in
from skills_app.evals import cases, reports, runs
from skills_app.models import EvalCase, EvalRun
from skills_app.views import UserRequest

PAGE_SIZE = 25


@admin.register(EvalCase)
class EvalCaseAdmin(EditAdmin):
    list_display = ["__str__", "kind", "must_contain", "enabled"]
    list_filter = ["kind", "enabled"]
    search_fields = ["request"]
    actions = ["run_published", "run_drafts"]

    def save_model(self, request: HttpRequest, obj: EvalCase, form: Any, change: bool) -> None:
        cases.save(obj, actor=request.user)

    def delete_model(self, request: HttpRequest, obj: EvalCase) -> None:
        cases.delete(obj, actor=request.user)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[EvalCase]) -> None:
        for case in queryset:
            cases.delete(case, actor=request.user)

    def has_run_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("skills_app.add_evalrun")

    @admin.action(description="Run the selected cases with the published skills", permissions=["run"])
    def run_published(self, request: UserRequest, chosen: QuerySet[EvalCase]) -> HttpResponse:
        return _start(request, chosen, drafts=False)

    @admin.action(description="Run the selected cases with the drafts", permissions=["run"])
    def run_drafts(self, request: UserRequest, chosen: QuerySet[EvalCase]) -> HttpResponse:
        return _start(request, chosen, drafts=True)


@admin.register(EvalRun)
class EvalRunAdmin(PagesAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("start/", self.start_view, "start", "add"),
            self.route("compare/", self.compare_view, "compare"),
            self.route("<int:pk>/", self.run_view, "change"),
            self.route("<int:pk>/stop/", self.stop_view, "stop", "change"),
            *super().get_urls(),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        page = Paginator(EvalRun.objects.prefetch_related("results"), PAGE_SIZE).get_page(
            request.GET.get("page")
        )
        rows = [(run, reports.totals(reports.results(run))) for run in page]
        enabled = EvalCase.objects.filter(enabled=True).count()
        return self.page(request, "runs", "Eval runs", page=page, rows=rows, enabled=enabled)

    def start_view(self, request: UserRequest) -> HttpResponse:
        if request.method != "POST":
            return redirect(self.url("changelist"))
        return _start(request, EvalCase.objects.filter(enabled=True), drafts="drafts" in request.POST)

    def run_view(self, request: UserRequest, pk: int) -> HttpResponse:
        run = get_object_or_404(EvalRun.objects.prefetch_related("results"), pk=pk)
        others = EvalRun.objects.exclude(pk=pk)[:PAGE_SIZE]
        totals = reports.totals(reports.results(run))
        return self.page(request, "run", str(run), run=run, totals=totals, others=others)

    def stop_view(self, request: UserRequest, pk: int) -> HttpResponse:
        if request.method == "POST":
            runs.end(get_object_or_404(EvalRun, pk=pk), EvalRun.Status.STOPPED, actor=request.user)
        return redirect(self.url("change", pk))

    def compare_view(self, request: UserRequest) -> HttpResponse:
        numbers = sorted(number_in(request.GET, key) for key in ("a", "b"))
        before, after = (get_object_or_404(EvalRun, pk=number) for number in numbers)
        pairs, *totals = reports.compare(before, after)
        sides = list(zip((before, after), totals, strict=True))
        return self.page(request, "compare", f"Runs {before.pk} and {after.pk}", pairs=pairs, rows=sides)


def _start(request: UserRequest, chosen: QuerySet[EvalCase], *, drafts: bool) -> HttpResponse:
    try:
        run = runs.begin(chosen, drafts=drafts, actor=request.user)
    except runs.CannotRun as error:
        messages.error(request, str(error))
        return redirect("admin:skills_app_evalrun_changelist")
    return redirect("admin:skills_app_evalrun_change", run.pk)
