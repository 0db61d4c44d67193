"""The admin's forms. An editor's form gives a revision's content."""

import base64
from typing import Any

from django import forms

from codegen import skills, targets
from codegen.options import MAX_INTENT_LENGTH
from codegen.skills import files
from skills_app import schemas
from skills_app.exchange import bundles
from skills_app.models import SkillRevision

CODE = {"class": "source", "spellcheck": "false", "rows": 32}


class EditorForm(forms.Form):
    """Once valid, `content` holds the revision's content and `text` the same as a file."""

    content: dict[str, Any]
    text: str

    version = forms.IntegerField(widget=forms.HiddenInput)
    note = forms.CharField(max_length=200, required=False, help_text="What changed, and why.")


class SkillForm(EditorForm):
    field_order = ["name", "kind", "description", "body", "requests", "core", "addon", "note"]

    name = forms.RegexField(files.NAME, strip=True, error_messages={"invalid": files.NAME_RULE})
    kind = forms.ChoiceField(choices=targets.choices)
    description = forms.CharField(
        widget=forms.Textarea({"rows": 3}), help_text="What the skill covers. Used for matching only."
    )
    body = forms.CharField(
        widget=forms.Textarea(CODE),
        help_text="The Markdown that the model gets. Each js or json code block is verified as an example.",
    )
    requests = forms.CharField(
        label="Example requests",
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text="One a line, as users would type them. Used for matching only.",
    )
    core = forms.BooleanField(required=False, help_text="Put it in every prompt of its kind.")
    addon = forms.BooleanField(
        label="Add-on", required=False, help_text="When it fits a request, add it beside the matched skills."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, "requests": "\n".join(self.initial.get("requests", ()))}
        self.fields["name"].disabled = bool(self.initial.get("name"))

    def clean_requests(self) -> tuple[str, ...]:
        return tuple(self.cleaned_data["requests"].splitlines())

    def clean(self) -> None:
        if self.errors:
            return
        fields = {key: self.cleaned_data[key] for key in ("name", *SkillRevision.CONTENT)}
        try:
            skill = files.tidy(skills.Skill(**fields))
        except files.SkillError as error:
            raise forms.ValidationError(f"The skill cannot be saved. {error}") from None
        self.content, self.text = SkillRevision.content_of(skill), files.dump(skill)


class SchemaForm(EditorForm):
    field_order = ["schema", "note"]

    schema = forms.CharField(
        widget=forms.Textarea(CODE), help_text="One JSON Schema for a whole document, with no remote $ref."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, "schema": self.initial.get("text")}

    def clean_schema(self) -> None:
        try:
            self.content = schemas.read({"The schema": self.cleaned_data["schema"].encode()})
        except bundles.BundleError as error:
            raise forms.ValidationError(str(error)) from None
        self.text = self.content["text"]


class ImportForm(forms.Form):
    """Takes an upload, or files that the folder picker or the preview has packed into a field."""

    file = forms.FileField(label="A file or a zip", required=False)
    packed = forms.JSONField(required=False, widget=forms.HiddenInput)

    def bundle(self, pattern: str) -> bundles.Bundle:
        """Raises BundleError."""
        if not self.is_valid():
            raise bundles.BundleError(*(str(error) for errors in self.errors.values() for error in errors))
        if upload := self.cleaned_data["file"]:
            return bundles.read_file(upload.name, upload, pattern)
        try:
            bundle = {name: base64.b64decode(data) for name, data in self.cleaned_data["packed"].items()}
        except (AttributeError, TypeError, ValueError):
            raise bundles.BundleError("Choose a file, a zip or a folder that holds one.") from None
        return bundle if len(bundle) == 1 else bundles.select(bundle, pattern)

    @staticmethod
    def pack(bundle: bundles.Bundle) -> dict[str, str]:
        return {name: base64.b64encode(content).decode() for name, content in bundle.items()}


class TryForm(forms.Form):
    intent = forms.CharField(
        label="Request", max_length=MAX_INTENT_LENGTH, widget=forms.Textarea({"rows": 2, "autofocus": True})
    )
    kind = forms.ChoiceField(choices=targets.choices)
    drafts = forms.BooleanField(label="Use drafts", required=False)
