from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import URLPattern

from audit.review import skill_reports
from codegen import prompts, skills
from codegen.skills import files
from codegen.targets import TARGETS
from skills_app import previews, revisions
from skills_app.admin import markdown
from skills_app.admin.documents import DocumentAdmin
from skills_app.admin.forms import EditorForm, SkillForm, TryForm
from skills_app.exchange import bundles, transfer
from skills_app.models import Document, Skill
from skills_app.views import UserRequest
from team import policy

PAGE_SIZE = 50


@admin.register(Skill)
class SkillAdmin(DocumentAdmin):
    editor_form = SkillForm
    editor_template = "skill_editor"
    file_pattern = transfer.SKILL_FILES
    plan = staticmethod(transfer.plan_skills)

    change_list_template = "skills_app/skill_list.html"
    list_display = ["name", "kind", "role", "state", "source", "enabled"]
    list_filter = ["latest__kind", "enabled"]
    list_select_related = ["latest", "published"]
    search_fields = ["name", "latest__description", "latest__body"]
    actions = ["enable", "disable", "export"]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("add/", self.editor_view, "add", "add"),
            self.route("preview/", self.preview_view, "preview", "change"),
            self.route("export/", lambda request: self.export(request, Skill.objects.all()), "export"),
            self.route("try/", self.try_view, "try"),
            self.route("unmatched/", self.unmatched_view, "unmatched"),
            *super().get_urls(),
        ]

    @admin.display(ordering="latest__kind")
    def kind(self, skill: Skill) -> str:
        return skill.latest.get_kind_display()

    def role(self, skill: Skill) -> str:
        return "Core" if skill.latest.core else "Add-on" if skill.latest.addon else "Matched"

    def state(self, skill: Skill) -> str:
        published = f"Revision {skill.published.number}" if skill.published else "Not published"
        return f"{published}, with a draft" if skill.published and skill.has_draft else published

    def source(self, skill: Skill) -> str:
        return skill.latest.get_origin_display()

    @admin.action(description="Enable the selected skills", permissions=["change"])
    def enable(self, request: UserRequest, rows: QuerySet[Skill]) -> None:
        self._switch(request, rows, True)

    @admin.action(description="Disable the selected skills", permissions=["change"])
    def disable(self, request: UserRequest, rows: QuerySet[Skill]) -> None:
        self._switch(request, rows, False)

    @admin.action(description="Export the selected skills", permissions=["view"])
    def export(self, request: UserRequest, rows: QuerySet[Skill]) -> HttpResponse:
        bundle = transfer.export(rows.select_related("published__document"), actor=request.user)
        headers = {"Content-Disposition": 'attachment; filename="skills.zip"'}
        return HttpResponse(bundles.as_zip(bundle), content_type="application/zip", headers=headers)

    def preview_view(self, request: UserRequest) -> HttpResponse:
        """The editor's right half, for text that may not be saved yet."""
        return render(request, "skills_app/preview.html", self.preview(SkillForm(request.POST)))

    def try_view(self, request: UserRequest) -> HttpResponse:
        sent = request.POST or (request.GET if "intent" in request.GET else None)
        form, context = TryForm(sent, initial=request.GET.dict(), label_suffix=""), {}
        if form.is_valid():
            selection, prompt = previews.prompt(**form.cleaned_data)
            counted = [(message, prompts.count_tokens(message["content"])) for message in prompt]
            context = {
                "selection": selection,
                "ranking": (selection.addons + selection.ranking)[:PAGE_SIZE],
                "prompt": counted,
                "tokens": sum(count for _, count in counted),
                "threshold": policy.current().options.min_skill_score,
            }
        return self.page(request, "try", "Try a request", form=form, **context)

    def unmatched_view(self, request: UserRequest) -> HttpResponse:
        page = Paginator(skill_reports.unmatched_requests(), PAGE_SIZE).get_page(request.GET.get("page"))
        return self.page(request, "unmatched", "Requests that matched nothing", page=page)

    def preview(self, form: EditorForm) -> dict[str, Any]:
        body = (form["body"].value() or "").replace("\r\n", "\n")[: files.MAX_LENGTH]
        kind = form["kind"].value()
        skill = skills.Skill("Example", kind if kind in TARGETS else "script", "", body)
        problems = previews.problems(skill)
        return {
            "skill": skill,
            "problems": problems,
            "html": markdown.render(skill, problems),
            "tokens": prompts.count_tokens(body),
            "budget": policy.current().options.skill_token_budget,
        }

    def uses(self, document: Document) -> dict[int | None, skill_reports.SkillUse]:
        return {revision: use for (_, revision), use in skill_reports.skill_use(document.name).items()}

    def _switch(self, request: UserRequest, rows: QuerySet[Skill], enabled: bool) -> None:
        try:
            for skill in rows:
                revisions.set_enabled(skill, enabled, actor=request.user)
            messages.success(request, f"{'Enabled' if enabled else 'Disabled'}: {len(rows)}.")
        except revisions.Conflict as conflict:
            messages.error(request, f"{conflict} Try again.")
