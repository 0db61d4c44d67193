import json
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from audit.record import record
from team.admin.base import AdminsOnly
from team.models import TeamSite

SKIPPED_SHOWN = 10


class ImportForm(forms.Form):
    file = forms.FileField()
    #: The answers so far to questions about the file.
    choices = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean_choices(self) -> dict[str, str]:
        choices = self.cleaned_data["choices"]
        return {key: str(value) for key, value in choices.items()} if isinstance(choices, dict) else {}


class SiteAdmin(AdminsOnly):
    change_list_template = "team/admin/sites.html"
    list_display = ["name", "latitude", "longitude", "height", "aliases"]
    search_fields = ["name", "aliases"]

    def get_urls(self) -> list[URLPattern]:
        return [self.action_url("import/", self.import_view, "import_sites"), *super().get_urls()]

    def import_view(self, request: Any) -> HttpResponse:
        from codegen.data import MAX_BYTES, DataError
        from team.admin.site_import import import_sites

        form, answers, question = ImportForm(request.POST or None, request.FILES or None), [], None
        if form.is_valid():
            file, choices = form.cleaned_data["file"], form.cleaned_data["choices"]
            try:
                report = import_sites(file.name, file.read(MAX_BYTES + 1), choices, actor=request.user)
            except DataError as error:
                if question := error.question:
                    answers = [
                        (json.dumps(choices | {question["key"]: option["value"]}), option["label"])
                        for option in question["options"]
                    ]
                else:
                    form.add_error("file", str(error))
            else:
                messages.success(request, f"Sites added: {report.added}. Updated: {report.updated}.")
                if skipped := report.skipped:
                    messages.warning(request, f"Skipped: {len(skipped)}. {' '.join(skipped[:SKIPPED_SHOWN])}")
                return redirect("admin:team_teamsite_changelist")
        context = {"title": "Import sites", "form": form, "question": question, "answers": answers}
        return self.page(request, "team/admin/import_sites.html", **context)

    def save_model(self, request: Any, obj: TeamSite, form: Any, change: bool) -> None:
        obj.save()
        record("site.saved", actor=request.user, **form.cleaned_data)

    def delete_model(self, request: Any, obj: TeamSite) -> None:
        self.delete_queryset(request, TeamSite.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: Any, queryset: QuerySet[TeamSite]) -> None:
        record("site.removed", actor=request.user, names=list(queryset.values_list("name", flat=True)))
        queryset.delete()
