"""The pages that skills and the schema share: editor, history and import."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from audit.review import highlighting
from audit.review.skill_reports import SkillUse
from skills_app import builtin, revisions
from skills_app.admin.forms import EditorForm, ImportForm
from skills_app.admin.pages import PagesAdmin, number_in
from skills_app.exchange import transfer
from skills_app.exchange.bundles import Bundle, BundleError
from skills_app.models import Document, Revision
from skills_app.views import UserRequest


class DocumentAdmin(PagesAdmin):
    editor_form: type[EditorForm]
    editor_template = "editor"
    file_pattern: str
    plan: Callable[[Bundle, str], list[transfer.Change]]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("import/", self.import_view, "import", "change"),
            self.route("<int:pk>/change/", self.editor_view, "change", "change"),
            self.route("<int:pk>/history/", self.revisions_view, "history"),
            self.route("<int:pk>/act/", self.act_view, "act", "change"),
            *super().get_urls(),
        ]

    def editor_view(self, request: UserRequest, pk: int | None = None) -> HttpResponse:
        document = self.model() if pk is None else get_object_or_404(self.model, pk=pk)
        content = document.latest.content if document.latest else {}
        initial = {"name": document.name, "version": document.version, **content}
        form, clash = self.editor_form(request.POST.copy() or None, initial=initial, label_suffix=""), None
        if form.is_valid():
            try:
                return self._save(request, document, form)
            except revisions.Conflict as conflict:
                document = self.model() if pk is None else self.model.objects.get(pk=pk)
                form.add_error(None, f"{conflict} Nothing was saved.")
                # Its author has now seen the other change, so the next save may replace it.
                form.data["version"] = document.version  # type: ignore[index]
                clash = document.latest and highlighting.diff(document.latest.as_text(), form.text)
        title = document.name or f"Add a {document.noun}"
        context = {"document": document, "form": form, "clash": clash, **self.preview(form)}
        return self.page(request, self.editor_template, title, **context)

    def revisions_view(self, request: UserRequest, pk: int) -> HttpResponse:
        document = get_object_or_404(self.model, pk=pk)
        after = self._revision(document, number_in(request.GET, "to", document.latest.number))
        before = self._revision(document, number_in(request.GET, "from", max(after.number - 1, 1)))
        uses, rows = self.uses(document), []
        for revision in document.revisions.defer(*after.CONTENT):
            use = (uses or {}).get(revision.number) or SkillUse()
            rows.append((revision, use, use.violations.most_common(3)))
        context = {"rows": rows, "before": before, "after": after, "has_figures": uses is not None}
        shipped = builtin.shipped_content(document)
        return self.page(
            request,
            "history",
            document.name,
            document=document,
            diff=highlighting.diff(before.as_text(), after.as_text()),
            differs_from_builtin=bool(shipped) and shipped != document.latest.content,
            **context,
        )

    def act_view(self, request: UserRequest, pk: int) -> HttpResponse:
        document, form, actor = get_object_or_404(self.model, pk=pk), request.POST, request.user
        try:
            revisions.expect(document, number_in(form, "version"))
            if "rollback" in form:
                revisions.roll_back(
                    document, self._revision(document, number_in(form, "rollback")), actor=actor
                )
            elif "restore" in form and builtin.shipped_content(document):
                builtin.restore(document, actor=actor)
            elif "publish" in form:
                revisions.publish_draft(document, actor=actor)
            else:
                raise BadRequest("There is no such action.")
            messages.success(request, f"Revision {document.published.number} is published.")
        except revisions.Conflict as conflict:
            messages.error(request, f"{conflict} Nothing was changed.")
        return redirect(self.url("history", pk))

    def import_view(self, request: UserRequest) -> HttpResponse:
        context: dict[str, Any] = {"form": ImportForm(label_suffix=""), "pattern": self.file_pattern}
        if request.method == "POST":
            try:
                bundle = ImportForm(request.POST, request.FILES).bundle(self.file_pattern)
                changes = self.plan(bundle, request.user.username)
                if request.POST.get("seen") == _fingerprint(changes):
                    return self._import(request, changes)
                if "seen" in request.POST:
                    messages.warning(request, "Someone has edited since your preview. Check this new one.")
                context |= _preview(bundle, changes)
            except (BundleError, revisions.Conflict) as error:
                context["faults"] = error.args
        return self.page(request, "import", f"Import {self.opts.verbose_name_plural}", **context)

    def preview(self, form: EditorForm) -> dict[str, Any]:
        """What the editor's template shows beside the form."""
        return {}

    def uses(self, document: Document) -> dict[int | None, SkillUse] | None:
        """How each revision has fared, by number; None if that is not tracked."""
        return None

    def _save(self, request: UserRequest, document: Document, form: EditorForm) -> HttpResponse:
        data, publish = form.cleaned_data, "publish" in request.POST
        document.name = document.name or data["name"]
        revisions.expect(document, data["version"])
        revisions.revise(document, form.content, actor=request.user, publish=publish, note=data["note"])
        state = "saved as a draft" if document.has_draft else "published"
        messages.success(request, f"Revision {document.latest.number} is {state}.")
        return redirect(self.url("change", document.pk))

    def _import(self, request: UserRequest, changes: list[transfer.Change]) -> HttpResponse:
        choices: dict[str, Any] = {
            "publish": "publish" in request.POST,
            "replacing": request.POST.getlist("replace"),
        }
        changed = len(transfer.apply(changes, actor=request.user, **choices))
        messages.success(request, f"Imported: {changed} changed, {len(changes) - changed} unchanged.")
        return redirect(self.url("changelist"))

    def _revision(self, document: Document, number: int) -> Revision:
        return get_object_or_404(document.revisions, number=number)


def _fingerprint(changes: list[transfer.Change]) -> str:
    """A value that differs if any document has changed since the import was previewed."""
    return hashlib.sha256(repr([(c.document.name, c.document.version) for c in changes]).encode()).hexdigest()


def _preview(bundle: Bundle, changes: list[transfer.Change]) -> dict[str, Any]:
    return {
        "changes": [(change, _diffs(change)) for change in changes if change.action != "unchanged"],
        "unchanged": [change for change in changes if change.action == "unchanged"],
        "counts": Counter(change.action for change in changes).items(),
        "packed": json.dumps(ImportForm.pack(bundle)),
        "seen": _fingerprint(changes),
    }


def _diffs(change: transfer.Change) -> dict[str, str]:
    if not (latest := change.document.latest):
        return {}
    if not (change.base and change.action == "clash"):
        return {"Changes": highlighting.diff(latest.as_text(), change.text)}
    base = change.base.as_text()
    return {
        "Changed here": highlighting.diff(base, latest.as_text()),
        "Changed in the file": highlighting.diff(base, change.text),
    }
